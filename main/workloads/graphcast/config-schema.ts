import { z } from 'zod';

const count = (least: number, most: number): z.ZodInt => z.int().min(least).max(most);

const data = z.strictObject({
  mesh_level: count(0, 9).default(6).describe('Refinements of the icosahedron'),
  angular_resolution: z.number().min(0.05).max(45).default(0.703125).describe('Grid spacing in degrees'),
  num_examples: count(1, 1e9).default(512).describe('Samples in an epoch, shared among the replicas'),
  dummy_data: z.boolean().default(false).describe('Train on standard-normal noise and skip the solver'),
  num_future: count(0, 16).default(0).describe('Extra applications of the network before the loss'),
  num_valid: count(0, 1e6).default(8).describe('Validation samples after each epoch'),
  num_epochs: count(0, 1e6).default(10),
  dt: z.number().positive().default(3600).describe('Seconds from input to target'),
  dt_solver: z
    .number()
    .positive()
    .optional()
    .describe("The solver's step in seconds: 150, or less where stability needs it"),
  autoreg_steps: count(0, 1000).default(10).describe('Length of the final roll-out'),
  num_eval: count(0, 1e6).default(20).describe('Initial states of the final roll-out'),
});

const model = z.strictObject({
  hidden_dim: count(1, 1024).default(128),
  processor_layers: count(3, 256).default(16),
  use_lat_lon_partitioning: z.boolean().optional().describe('true: the latlon method; false: the id method'),
  loss_fn: z.enum(['l2', 'l2sphere']).default('l2'),
  enable_amp: z.boolean().default(false).describe('bfloat16 activations with float32 weights and sums'),
  recompute: z.boolean().optional().describe('Recompute edge states in the backward pass; by default only to fit'),
  graph_partition_size: z
    .int()
    .refine((size) => size !== 0, 'Give a positive number of partitions, or -1 for one per process')
    .default(-1)
    .describe('Partitions of one replica; negative means all of them'),
});

/** The keys of PhysicsNeMo's `config_graphcast_swe.yaml`, with its defaults, and a few of Slipway's own. */
export const configSchema = z.strictObject({
  output_dir: z.string().optional().describe('Unused: results go to the run folder'),
  seed: count(0, 2 ** 32 - 1).default(1234),
  run_training: z.boolean().default(true),
  load_checkpoint: z.boolean().default(false).describe('Start from the weights in checkpoint_dir'),
  checkpoint_dir: z.string().nullable().default(null),
  save_checkpoint: z.boolean().optional().describe('Unused: every run keeps its checkpoint and weights'),
  checkpoint_seconds: z.number().nonnegative().default(60).describe('Time between checkpoints within an epoch'),
  lr: z.number().nonnegative().default(1e-4),
  lr_milestones: z.array(count(0, 1e6)).max(1000).default([7, 14]).describe('Epochs, from 0, that scale lr by gamma'),
  gamma: z.number().nonnegative().default(0.1),
  data: data.prefault({}),
  model: model.prefault({}),
});

export type Config = z.output<typeof configSchema>;
