import { z } from 'zod';
import { readSafetensors, requireTensor, toFloat32 } from '../formats/safetensors';
import { runFile } from '../runs/folder';
import { frameName } from '../workloads/swe/frames';
import { operation } from './operation';

export type { FrameRecord, SimulationSetup } from '../workloads/swe/frames';
export type { SimulationSummary } from '../workloads/swe/run';

/** One of the three fields of a frame that a run has saved. */
export const frame = operation(
  z.object({ id: z.string(), index: z.int().nonnegative(), field: z.int().min(0).max(2) }),
  async ({ id, index, field }, { workspace }) => {
    const path = runFile(workspace, id, `results/${frameName(index)}`);
    const state = requireTensor(await readSafetensors(path), 'state', path);
    const [, height, width] = state.shape;
    return { height, width, values: toFloat32(state).slice(field * height * width, (field + 1) * height * width) };
  },
);
