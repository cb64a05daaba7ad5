import type { z } from 'zod';
import type { Program } from '../../compute/device';
import { openDevice } from '../../compute/devices';
import type { HostArray } from '../../compute/dtype';
import { median } from '../../compute/milliseconds';
import type { Plan } from '../../compute/planner/plan';
import { planGraph } from '../../compute/planner/planner';
import type { runInput } from './inputs';
import { loadProgram } from './source';

export interface ProgramRun {
  device: string;
  /** With `milliseconds` per dispatch, if measured. */
  plan: Plan;
  planningMs: number;
  replayMs?: number;
  /** Absent when the plan misses a hazard, and so was not run. */
  tensors?: { name: string; shape: readonly number[]; values: HostArray }[];
}

const MEASURING_MS = 100;

function measure(program: Program): Pick<ProgramRun, 'plan' | 'replayMs'> {
  const repeats = Math.max(1, Math.min(101, Math.floor(MEASURING_MS / program.time(1)[0])));
  const profiles = Array.from({ length: Math.min(repeats, 5) }, () => program.profile());
  const milliseconds = profiles[0].map((_, dispatch) => median(profiles.map((profile) => profile[dispatch])));
  return { plan: { ...program.plan, milliseconds }, replayMs: median(program.time(repeats)) };
}

export async function runProgram(input: z.output<typeof runInput>): Promise<ProgramRun> {
  const { graph, results } = await loadProgram(input.source, input.precision);
  const device = await openDevice(input.device, input);
  try {
    const start = performance.now();
    const planned = planGraph(graph, device.info, { policy: input.policy });
    const outcome = { device: device.info.name, plan: planned.plan, planningMs: performance.now() - start };
    if (planned.plan.missed.length > 0) return outcome;
    const program = device.record(planned);
    program.run();
    const tensors = [...results].map(([name, tensor]) => ({ name, shape: tensor.shape, values: device.read(tensor) }));
    return { ...outcome, tensors, ...(input.measure && measure(program)) };
  } finally {
    device.close();
  }
}
