import { formatRanges } from '../../cluster/hostlist';
import { formatCount } from '../../support/units';
import { defineCommand } from '../command';
import { addPlaceOptions, describeNotes, placing } from '../job-options';
import { session } from '../session';
import { table } from '../table';

const MAX_ROWS = 64;

export default defineCommand('job plan', 'Give every rank of a job its node, cores and devices', (command) =>
  addPlaceOptions(command)
    .option('--all', `list every rank, not only the first ${MAX_ROWS} of each group`)
    .action(async (file, options) => {
      const { api, report } = session(command);
      const plan = await api.jobs.plan(placing(file, options));
      report(plan, () => {
        const { usage, ranks, groups } = plan;
        const shown = ranks.filter(({ rank, group }) => options.all || ranks[rank - MAX_ROWS]?.group !== group);
        const rows = shown.map(({ rank, group, node, cores, devices, hcas, env }) => [
          ...[rank, groups[group], node, formatRanges(cores), formatRanges(devices)],
          ...[env.OMP_NUM_THREADS, hcas.join(',')],
        ]);
        return [
          table(['Rank', 'Group', 'Node', 'Cores', 'Devices', 'Threads', 'HCAs'], rows),
          ...(shown.length < ranks.length ? [`… and ${ranks.length - shown.length} more; --all lists them.`] : []),
          '',
          `${formatCount(usage.ranks, 'rank')} on ${formatCount(usage.nodes, 'node')}: ${usage.cores} of ` +
            `${usage.totalCores} cores and ${usage.devices} of ${usage.totalDevices} devices.`,
          ...describeNotes(file, plan.notes),
        ].join('\n');
      });
    }),
);
