import { z } from 'zod';
import { POLICIES } from '../../compute/planner/plan';

const programSource = z.union([z.strictObject({ text: z.string() }), z.strictObject({ file: z.string() })]);
const source = z.union([programSource, z.strictObject({ runId: z.string(), rank: z.int().min(0).default(0) })]);

export type ProgramSource = z.output<typeof programSource>;
export type Source = z.output<typeof source>;

export const ofPlan = z.object({ source, policy: z.enum(POLICIES).optional() });

export const runInput = ofPlan.extend({
  source: programSource,
  device: z.enum(['auto', 'cpu', 'cuda', 'vulkan']).default('auto'),
  precision: z.enum(['float64', 'float32', 'tf32', 'bfloat16']).optional(),
  threads: z.int().min(1).optional(),
  /** Also times the whole plan and each dispatch. */
  measure: z.boolean().default(false),
});
