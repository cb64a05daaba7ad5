import { isAbsolute, resolve } from 'node:path';
import { Option, type Command } from '@commander-js/extra-typings';
import { UsageError } from '../support/errors';
import { wholeNumber, type CommonOptions } from './command';

type ModelOptions = {
  method?: 'balanced' | 'latlon' | 'id';
  graph?: string;
  weights?: string;
  sample?: string;
};

type TrainingOptions = ModelOptions & {
  steps?: number;
  partitions?: number;
  replicas?: number;
  owners?: string;
};

type Workload = TrainingOptions &
  Pick<CommonOptions, 'device' | 'precision' | 'threads'> & { kind: 'train'; config?: string; overrides: string[] };

/** What says which model is trained on which data. */
export const addModelOptions = (command: Command): Command<[string[]], ModelOptions> =>
  command
    .argument('[config and key=value...]', 'a YAML configuration, then overrides such as model.hidden_dim=64')
    .addOption(
      new Option('--method <name>', 'how to partition (default: balanced)').choices([
        'balanced',
        'latlon',
        'id',
      ] as const),
    )
    .option('--graph <file>', 'custom graphs, as "partition --out" writes them')
    .option('--weights <file>', 'starting weights, named weight.NAME or NAME')
    .option('--sample <file>', 'train on one fixed input and target');

export const addTrainingOptions = (command: Command): Command<[string[]], Omit<TrainingOptions, 'steps'>> =>
  addModelOptions(command)
    .option('--partitions <n>', 'partitions of the graphs (default: one for each process)', wholeNumber(1))
    .option('--replicas <n>', 'copies of the model, each with samples of its own', wholeNumber(1))
    .option('--owners <file>', "each node's partition, in place of --method");

/** The settings of the workload, with every path made absolute. */
export function trainingWorkload(words: string[], options: TrainingOptions, common: CommonOptions): Workload {
  const isOverride = (word: string): boolean => /^[^=/]+=/.test(word) && !/^[^=]*=[^=]*\.ya?ml$/.test(word);
  const [config, extra] = words.filter((word) => !isOverride(word));
  if (extra !== undefined) {
    throw new UsageError(
      `Both "${config}" and "${extra}" were taken as the configuration. Write overrides as key=value.`,
    );
  }
  // Windows would put a drive before a host's own /scratch/run.
  const absolute = (path: string): string => (isAbsolute(path) ? path : resolve(path));
  const overrides = words
    .filter(isOverride)
    .map((word) => word.replace(/(?<=^\+*checkpoint_dir=)(?!null$).+/, (path) => JSON.stringify(absolute(path))));
  const path = (given?: string): string | undefined => given && resolve(given);
  const { steps, partitions, replicas, method } = options;
  return {
    kind: 'train',
    config: path(config),
    overrides,
    steps,
    partitions,
    replicas,
    method,
    owners: path(options.owners),
    graph: path(options.graph),
    weights: path(options.weights),
    sample: path(options.sample),
    device: common.device,
    precision: common.precision,
    threads: common.threads,
  };
}
