import type { Config } from './config-schema';

/** Every replica takes one sample per step, so an epoch's examples are divided among them. */
export function stepsPerEpoch(config: Config, replicas: number): number {
  return Math.floor(config.data.num_examples / replicas);
}

export function learningRate(config: Config, epoch: number): number {
  return config.lr * config.gamma ** config.lr_milestones.filter((milestone) => milestone <= epoch).length;
}
