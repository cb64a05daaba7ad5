import { formatShape } from '../layout';
import type { Plan } from '../planner/plan';

/** Dispatches of a level each get a track, since slices of one track must not overlap. Past this many, they queue. */
const MAX_TRACKS = 64;

/** Where each dispatch lies on the time line, in microseconds. Without measured times, each takes one. */
function lay({ levels, milliseconds }: Plan): { slices: { tid: number; ts: number; dur: number }[]; starts: number[] } {
  const slices: ReturnType<typeof lay>['slices'] = [];
  const starts = [0];
  for (const [level, dispatches] of levels.entries()) {
    const ends = dispatches.slice(0, MAX_TRACKS).map(() => starts[level]);
    dispatches.forEach((dispatch, position) => {
      const [tid, dur] = [position % MAX_TRACKS, milliseconds ? milliseconds[dispatch] * 1000 : 1];
      slices[dispatch] = { tid, ts: ends[tid], dur };
      ends[tid] += dur;
    });
    starts.push(Math.max(...ends));
  }
  return { slices, starts };
}

function eventsOf(plan: Plan, pid: number): object[] {
  const { slices, starts } = lay(plan);
  const describe = (index: number): string => {
    const { name, storage, shape } = plan.views[index];
    return `${name ?? plan.storages[storage].name} ${formatShape(shape)}`;
  };
  const title = `Rank ${pid}, ${plan.policy}${plan.milliseconds ? '' : ' (order only: no times were measured)'}`;
  return [
    { ph: 'M', pid, name: 'process_name', args: { name: title } },
    ...plan.dispatches.map(({ operation, scope, level, inputs, outputs }, index) => {
      const args = { dispatch: index + 1, scope, level, reads: inputs.map(describe), writes: outputs.map(describe) };
      return { ph: 'X', pid, ...slices[index], name: operation, cat: 'dispatch', args };
    }),
    ...starts
      .slice(1, -1)
      .map((ts, index) => ({ ph: 'i', s: 'p', pid, tid: 0, ts, name: `barrier ${index}`, cat: 'barrier' })),
    ...plan.memory.liveBytesByLevel.map((bytes, level) => ({
      ph: 'C',
      pid,
      ts: starts[level],
      name: 'live memory',
      args: { bytes },
    })),
    ...plan.hazards.flatMap(({ kind, from, to }, index) =>
      [from, to].map((dispatch) => {
        const { tid, ts, dur } = slices[dispatch];
        const id = pid * 2 ** 32 + index;
        return {
          ph: dispatch === from ? 's' : 'f',
          bp: 'e',
          id,
          pid,
          tid,
          ts: ts + dur / 2,
          name: kind,
          cat: 'hazard',
        };
      }),
    ),
  ];
}

/** Chrome's trace format, which Perfetto opens: a process per rank, hazards as arrows, and live memory as a counter. */
export function chromeTrace(ranks: readonly Plan[]): string {
  return JSON.stringify({ displayTimeUnit: 'ms', traceEvents: ranks.flatMap(eventsOf) });
}
