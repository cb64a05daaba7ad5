import { z } from 'zod';
import { gridSize } from './grid-size';

const CASES = ['galewsky', 'random', 'williamson2', 'williamson6', 'planar', 'planar-bump'] as const;
const MAX_STEPS = 1e9;
const MAX_FRAMES = 10_000;

export const settings = z.strictObject({
  kind: z.literal('simulate'),
  case: z
    .enum(CASES, { error: ({ input }) => `"${String(input)}" is not a case. Choose one of ${CASES.join(', ')}.` })
    .default('galewsky')
    .describe('The initial state. The planar cases use the periodic square; the others, the rotating sphere.'),
  grid: gridSize.optional().describe('Rows x columns. By default 256x512 on the sphere and 128x128 on the plane.'),
  steps: z.int().min(0).max(MAX_STEPS).describe('How many time steps to take.'),
  dt: z
    .number()
    .positive()
    .optional()
    .describe('The time step. By default 150 s on the sphere and 0.001 on the plane, or less if the grid needs it.'),
  initial: z
    .string()
    .min(1)
    .optional()
    .meta({ file: 'input', selector: true })
    .describe('FILE[:TENSOR]: a [3, H, W] tensor in a safetensors file, to start from in place of the case.'),
  out: z
    .string()
    .min(1)
    .default('state.safetensors')
    .meta({ file: 'output' })
    .describe('The safetensors file for the last state and the frames.'),
  viscosity: z
    .number()
    .nonnegative()
    .optional()
    .describe('The coefficient of ∇². By default 0 m²/s on the sphere and 0.002 on the plane.'),
  hyperdiffusion: z.boolean().default(true).describe('On the sphere, damp the shortest waves with ∇⁸.'),
  seed: z.int().default(1234).describe('Chooses the random state.'),
  frames: z
    .int()
    .min(1)
    .max(MAX_FRAMES)
    .optional()
    .describe('Frames kept after the initial one, evenly spaced. By default up to 100, fewer on large grids.'),
  device: z.enum(['auto', 'cpu', 'cuda', 'vulkan']).default('auto').describe('Where to compute.'),
  precision: z
    .enum(['float64', 'float32'], {
      error: ({ input }) => `A simulation cannot use ${String(input)}. Choose float64 or float32.`,
    })
    .default('float64')
    .describe('The type of the state and of all sums.'),
  threads: z.int().positive().optional().describe("CPU threads. By default, all of the job's cores."),
});

export type SimulateSettings = z.output<typeof settings>;
