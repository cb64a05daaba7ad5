import { z } from 'zod';

const MAX_PARTITIONS = 1024;
const OUTPUT_EXTENSIONS = ['.mtx', '.mtx.gz', '.npy', '.npz', '.safetensors', '.csv'] as const;
const HIERARCHY_NAMES = ['auto', 'sequential', 'both-ends', 'cyclic'] as const;

const input = (description: string): z.ZodString => z.string().min(1).describe(description).meta({ file: 'input' });
const output = (description: string): z.ZodString =>
  z
    .string()
    .refine((path) => OUTPUT_EXTENSIONS.some((extension) => path.toLowerCase().endsWith(extension)), {
      error: `the name gives no format. End it with one of ${OUTPUT_EXTENSIONS.join(', ')}.`,
    })
    .describe(description)
    .meta({ file: 'output' });

const chainLength = z.int().positive();

/** A named hierarchy, or the chain length of each level, of which the last repeats. */
export const hierarchySetting = z.union([z.enum(HIERARCHY_NAMES), chainLength, z.array(chainLength).min(1).max(64)], {
  error: `Give one of ${HIERARCHY_NAMES.join(', ')}, or chain lengths such as 6 or [6, 3].`,
});
export type HierarchySetting = z.infer<typeof hierarchySetting>;

export const settings = z.strictObject({
  kind: z.literal('solve'),
  matrix: input('The symmetric positive definite matrix: .mtx, .mtx.gz, .npy, .npz or .safetensors'),
  lower: input(
    'The blocks below the diagonal, (N-1, n, n), when the matrix file has only the diagonal ones',
  ).optional(),
  rhs: input("Right-hand sides, one to a column; by default the matrix file's rhs, or else all ones").optional(),
  out: output('The file for the solution; its extension picks the format').optional(),
  marginals: output('The file for the diagonal blocks of the inverse (marginal covariances)').optional(),
  blockSize: z.int().positive().describe('Rows in a block; by default the fewest that fit the matrix').optional(),
  reorder: z.boolean().describe('Try reverse Cuthill-McKee, and keep it when it gives smaller blocks').default(true),
  hierarchy: hierarchySetting.describe('auto, sequential, both-ends, cyclic, or the length of chains').default('auto'),
  partitions: z
    .int()
    .min(1)
    .max(MAX_PARTITIONS, { error: `that is over the limit. Give at most ${MAX_PARTITIONS}.` })
    .describe('Shares of the top level; one for each process')
    .optional(),
  device: z.enum(['auto', 'cpu', 'cuda', 'vulkan']).describe('Where to compute').default('auto'),
  precision: z.enum(['float64', 'float32']).describe('The precision of the factor').default('float64'),
  threads: z.int().positive().describe('CPU threads; by default one for each core').optional(),
});
export type SolveSettings = z.infer<typeof settings>;
