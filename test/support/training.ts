import { fileURLToPath } from 'node:url';
import type { Communicator } from '../../main/compute/collectives';
import type { Device } from '../../main/compute/device';
import { readSafetensors, toFloat64 } from '../../main/formats/safetensors';
import { loadConfig } from '../../main/workloads/graphcast/config';
import { Model } from '../../main/workloads/graphcast/model';
import { prepare } from '../../main/workloads/graphcast/problem';
import { settings } from '../../main/workloads/graphcast/settings';
import { Trainer } from '../../main/workloads/graphcast/trainer';

const golden = (name: string): string => fileURLToPath(new URL(`../data/golden/${name}.safetensors`, import.meta.url));

/** The settings that train PhysicsNeMo's small model on its one sample. */
export const GOLDEN = { graph: golden('graph'), weights: golden('model'), sample: golden('model') };

/** A model that takes a few milliseconds a step. */
export const TINY = [
  'data.angular_resolution=11.25',
  'data.mesh_level=2',
  'data.dt=450',
  'model.hidden_dim=16',
  'model.processor_layers=3',
  'lr=1e-3',
];

export async function goldenValues(): Promise<(name: string) => Float64Array> {
  const { tensors } = await readSafetensors(GOLDEN.weights);
  return (name) => toFloat64(tensors.get(name)!);
}

/** A trainer with its starting weights loaded. */
export async function trainerFor(device: Device, given: object, links?: Communicator): Promise<Trainer> {
  const parsed = settings.parse({ kind: 'train', ...given });
  const config = await loadConfig(parsed.config, parsed.overrides);
  const { problem, start } = await prepare(parsed, config, device.info, links);
  const trainer = new Trainer(device, new Model(problem), config.model.recompute);
  trainer.load(start);
  trainer.normalise();
  return trainer;
}

/** The losses before each of `steps` updates, and the first step's gradient of each parameter. */
export function firstSteps(trainer: Trainer, steps: number): { losses: number[]; gradients: Record<string, number[]> } {
  const losses = [trainer.step(0, 1e-3)];
  const flat = trainer.device.read(trainer.model.gradients);
  const gradients = trainer.model.problem.table.parameters.map(({ name, offset, shape }) => [
    name,
    [...flat.subarray(offset, offset + shape.reduce((size, extent) => size * extent))],
  ]);
  while (losses.length < steps) losses.push(trainer.step(losses.length, 1e-3));
  return { losses, gradients: Object.fromEntries(gradients) };
}

export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length) return Infinity;
  const norm = (values: number[]): number => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return norm(Array.from(actual, (value, at) => value - expected[at])) / norm(Array.from(expected));
}

/** The relative L2 error of the worst parameter's gradient. */
export function worstError(gradients: Record<string, number[]>, expected: (name: string) => ArrayLike<number>): number {
  return Math.max(...Object.entries(gradients).map(([name, values]) => relativeError(values, expected(name))));
}
