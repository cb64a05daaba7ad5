import { z } from 'zod';
import { MAX_PARTS, METHODS } from '../partition/methods';

const input = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().min(1).describe(description).meta({ file: 'input' }).optional();

export const settings = z.strictObject({
  kind: z.literal('train'),
  config: input("A configuration file with the keys of PhysicsNeMo's config_graphcast_swe.yaml"),
  overrides: z
    .array(z.string(), { error: 'Write a list of key=value, as in [lr=1e-3, data.mesh_level=4].' })
    .max(1000)
    .describe('key=value pairs, such as model.hidden_dim=64')
    .default([]),
  steps: z.int().min(0).describe('Make this many updates, whatever the epochs say').optional(),
  partitions: z.int().min(1).max(MAX_PARTS).describe('Parts of the graphs; by default one for each process').optional(),
  replicas: z.int().min(1).max(MAX_PARTS).describe('Copies of the model, each with samples of its own').optional(),
  method: z.enum(METHODS).describe('How to share out the nodes; balanced by default').optional(),
  owners: input("Each node's partition, in place of a method"),
  graph: input('Custom graphs, as `slipway partition --out` writes them'),
  weights: input('Starting weights (safetensors), named weight.NAME or NAME'),
  sample: input('One fixed input and target (safetensors) to train on'),
  device: z.enum(['auto', 'cpu', 'cuda', 'vulkan']).describe('Where to compute').default('auto'),
  precision: z
    .enum(['float64', 'float32', 'tf32', 'bfloat16'])
    .describe('By default tf32 with CUDA, and float32 elsewhere')
    .optional(),
  threads: z.int().positive().describe('CPU threads; by default one for each core').optional(),
});
export type TrainSettings = z.infer<typeof settings>;
