import { prepareExchange, type Exchange } from '../collectives';
import type { DeviceInfo, Program } from '../device';
import { milliseconds } from '../milliseconds';
import { dependencies } from '../planner/edges';
import type { Plan } from '../planner/plan';
import { splitAtCollectives } from '../planner/segments';
import type { Backend } from './addon';
import { encodeSchedule, placeOfView, type Place } from './encode';

type Step = { dispatches: number[]; recording: number } | { dispatches: number[]; act(): void };

/** A plan as recordings that are replayed, and between them the starts of collectives and the waits for them. */
export class NativeProgram implements Program {
  private readonly backend: Backend;
  private readonly steps: Step[] = [];
  /** The recording, if it is the whole plan. Then repeats never leave the addon. */
  private readonly whole: number | undefined;

  constructor(
    { backend, info }: { backend: Backend; info: DeviceInfo },
    readonly plan: Plan,
    places: readonly Place[],
    private readonly releaseMemory: () => void,
  ) {
    this.backend = backend;
    const edges = info.kind === 'cuda' ? dependencies(plan) : undefined;
    const exchanges = new Map<number, Exchange>();
    for (const { kind, dispatches } of splitAtCollectives(plan)) {
      if (kind === 'kernels') {
        this.steps.push({ dispatches, recording: backend.record(encodeSchedule(plan, dispatches, places, edges)) });
        continue;
      }
      // A start and its wait both have the tensor that receives, and then their own request, as outputs.
      const dispatch = plan.dispatches[dispatches[0]];
      const [receive, request] = dispatch.outputs;
      if (kind === 'start') {
        const [from, to] = [dispatch.inputs[0], receive].map((view) => placeOfView(plan, places, view));
        exchanges.set(request, prepareExchange(dispatch, from, to));
      }
      this.steps.push({ dispatches, act: exchanges.get(request)![kind] });
    }
    this.whole = this.steps.length === 1 && 'recording' in this.steps[0] ? this.steps[0].recording : undefined;
  }

  launch(): void {
    for (const step of this.steps) {
      if ('act' in step) step.act();
      else this.backend.launch(step.recording);
    }
  }

  run(times = 1): void {
    if (this.whole !== undefined) return this.backend.run(this.whole, times);
    for (let replay = 0; replay < times; replay++) this.launch();
    this.backend.synchronize();
  }

  time(repeats: number): number[] {
    if (this.whole !== undefined) return this.backend.time(this.whole, repeats);
    return Array.from({ length: repeats }, () => milliseconds(() => this.run()));
  }

  profile(): number[] {
    const times = this.plan.dispatches.map(() => 0);
    const finish = (act: () => void) => (): void => {
      act();
      this.backend.synchronize();
    };
    for (const step of this.steps) {
      const measured = 'act' in step ? [milliseconds(finish(step.act))] : this.backend.profile(step.recording);
      step.dispatches.forEach((dispatch, index) => (times[dispatch] = measured[index]));
    }
    return times;
  }

  dispose(): void {
    for (const step of this.steps) if ('recording' in step) this.backend.free(step.recording);
    this.releaseMemory();
  }
}
