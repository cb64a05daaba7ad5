import { z } from 'zod';
import { MAX_RANK } from '../layout';
import { FORMULAS, type ElementwiseName } from '../operations/elementwise';

export const MAX_PROGRAM_BYTES = 16 * 1024 ** 2;
const MAX_OPERATIONS = 200_000;

// YAML reads a name such as 1 as a number.
const name = z.union([z.string(), z.number().transform(String)]);
const dims = z.array(z.int()).max(MAX_RANK);

const FLAT = 'write the values as one flat list, row after row';

const tensor = z.strictObject({
  shape: z.array(z.int().min(0)).max(MAX_RANK),
  values: z.array(z.number({ error: ({ input }) => (Array.isArray(input) ? FLAT : undefined) })).optional(),
  temporary: z.boolean().default(false),
});

// As in NumPy, a bound may be null, negative or far past the end.
const bound = z.number().refine(Number.isInteger, 'expected a whole number').nullish();
const slice = z.strictObject({
  dim: z.int(),
  start: bound,
  end: bound,
  step: z.int().min(1, 'views only run forward, so give a step of 1 or more').default(1),
});

const view = z.strictObject({
  of: name,
  transpose: z.tuple([z.int(), z.int()]).optional(),
  permute: dims.optional(),
  slice: slice.optional(),
  select: z.strictObject({ dim: z.int(), index: z.int() }).optional(),
  reshape: dims.optional(),
  broadcast: dims.optional(),
  virtualClone: z.literal(true).optional(),
});

const operation = z.strictObject({
  op: z.enum(['fill', ...(Object.keys(FORMULAS) as ElementwiseName[]), 'affine', 'matmul', 'sum', 'maximum']),
  in: z.preprocess((given) => (Array.isArray(given) ? given : [given]), z.array(name)).default([]),
  out: name,
  value: z.number().optional(),
  scale: z.number().optional(),
  shift: z.number().optional(),
  dims: dims.optional(),
});

/** A heading or a file with nothing in it, as in a program that is being typed, counts as empty. */
const section = <Schema extends z.ZodType>(schema: Schema, empty: unknown): z.ZodPreprocess<Schema> =>
  z.preprocess((given) => given ?? empty, schema);

export const programSchema = section(
  z.strictObject({
    tensors: z.record(z.string(), tensor),
    views: section(z.record(z.string(), view), {}),
    ops: section(z.array(operation).max(MAX_OPERATIONS), []),
  }),
  {},
);

export type ProgramText = z.output<typeof programSchema>;
export type ViewText = z.output<typeof view>;
export type OperationText = z.output<typeof operation>;
