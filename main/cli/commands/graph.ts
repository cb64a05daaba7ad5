import { resolve } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import type { ExplainedHazard, HazardEnd, Plan, ProgramRun } from '../../api/graph';
import { UserError } from '../../support/errors';
import { formatBytes, formatCount, formatDuration } from '../../support/units';
import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';

const MAX_ROWS = 60;
const MAX_VALUES = 12;

function describeLevels({ levels, dispatches, views, storages, hazards, criticalPath, milliseconds }: Plan): string {
  const names = (indices: number[]): string =>
    indices.map((i) => views[i].name ?? storages[views[i].storage].name).join(', ');
  const rows = levels
    .flat()
    .slice(0, MAX_ROWS)
    .map((index) => {
      const { level, operation, inputs, outputs } = dispatches[index];
      const waits = hazards.filter(({ to }) => to === index).map(({ kind, from }) => `${from + 1} (${kind})`);
      return [
        level,
        `${index + 1}${criticalPath.includes(index) ? '*' : ''}`,
        `${names(outputs)} = ${operation}(${names(inputs)})`,
        ...(milliseconds ? [formatDuration(milliseconds[index])] : []),
        waits.length > 3 ? `${waits.slice(0, 3).join(', ')}, …` : waits.join(', '),
      ];
    });
  const more = dispatches.length > MAX_ROWS ? `\n… and ${dispatches.length - MAX_ROWS} more.` : '';
  return table(['Level', 'Dispatch', 'Operation', ...(milliseconds ? ['Time'] : []), 'Waits for'], rows) + more;
}

function describe({ plan, device, tensors = [], replayMs }: ProgramRun): string {
  const { dispatches, barriers, policy, criticalPath, memory, approximate } = plan;
  const counts = `${formatCount(dispatches.length, 'dispatch', 'dispatches')} and ${formatCount(barriers, 'barrier')}`;
  const summary = [
    `${counts} under the ${policy} policy. The longest chain (*) needs ${Math.max(0, criticalPath.length - 1)}.`,
    approximate && 'So many views overlap that groups of them were treated as one, so a shorter chain may exist.',
    memory.arenaBytes > 0 &&
      `Temporaries take ${formatBytes(memory.arenaBytes)}; at most ${formatBytes(memory.peakLiveBytes)} are live.`,
    replayMs !== undefined && `A replay takes ${formatDuration(replayMs)} on ${device}.`,
  ];
  const rows = tensors.slice(0, MAX_ROWS).map(({ name, shape, values }) => {
    const shown = Array.from(values.subarray(0, MAX_VALUES), (value) => Number(value.toPrecision(6)));
    return [name, `[${shape.join(', ')}]`, shown.join(' ') + (values.length > MAX_VALUES ? ' …' : '')];
  });
  const parts = [
    describeLevels(plan),
    summary.filter(Boolean).join('\n'),
    rows.length > 0 && table(['Tensor', 'Shape', 'Values'], rows),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function refusal({ policy, missed }: Plan, { kind, storage, from, to }: ExplainedHazard): UserError {
  const end = ({ dispatch, operation, views }: HazardEnd): string =>
    `dispatch ${dispatch + 1} (${operation}, through ${views.findLast(({ name }) => name)?.name})`;
  return new UserError(
    `The ${policy} policy misses ${formatCount(missed.length, 'hazard')}, so the program was not run. ` +
      `One is a ${kind} on ${storage} between ${end(from)} and ${end(to)}. Use --policy levelled.`,
  );
}

export default defineCommand('graph', 'Plan and run a small tensor program', (command) =>
  command
    .argument('<program>', 'a YAML or JSON file of tensors, views and operations')
    .addOption(
      new Option('--policy <policy>', 'how barriers are placed')
        .choices(['levelled', 'per-view', 'conservative', 'serial'] as const)
        .default('levelled' as const),
    )
    .option('--measure', 'time the plan and each dispatch')
    .option('--trace <file>', 'measure, and write Chrome trace JSON for Perfetto')
    .action(async (file, { policy, measure, trace }) => {
      const { api, options, report } = session(command);
      const { device, precision, threads } = options;
      const input = { source: { file: resolve(file) }, policy };
      const run = await api.graph.run({
        ...input,
        device,
        precision,
        threads,
        measure: measure ?? trace !== undefined,
      });
      const { plan, tensors, ...rest } = run;
      if (trace) {
        const { writeAtomic } = await import('../../support/files');
        await writeAtomic(resolve(trace), await api.graph.trace({ ...input, milliseconds: plan.milliseconds }));
      }
      const json = {
        policy,
        dispatches: plan.dispatches.length,
        barriers: plan.barriers,
        missedHazards: plan.missed.length,
        approximate: plan.approximate,
        levels: plan.levels,
        criticalPath: plan.criticalPath,
        arenaBytes: plan.memory.arenaBytes,
        peakLiveBytes: plan.memory.peakLiveBytes,
        dispatchMs: plan.milliseconds,
        ...rest,
        tensors: tensors && Object.fromEntries(tensors.map(({ name, values }) => [name, values])),
      };
      report(json, () => describe(run));
      if (!tensors) throw refusal(plan, (await api.graph.hazards({ ...input, of: 'missed', limit: 1 })).hazards[0]);
    }),
);
