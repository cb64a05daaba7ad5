import type { Run } from '../../api/runs';
import { formatDuration } from '../../support/units';
import { defineCommand } from '../command';
import { withTransfers } from '../run-display';
import { session } from '../session';
import { table } from '../table';

function details({ state, progress, reason, notice, remote }: Run): string {
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const { cpu, memory } = remote?.efficiency ?? {};
  const parts = [
    state === 'running' && progress?.total && percent(progress.done / progress.total),
    reason,
    cpu && `CPU ${percent(cpu)}`,
    memory && `memory ${percent(memory)}`,
    notice,
  ];
  return parts.filter(Boolean).join(' ').replaceAll(/\s+/g, ' ');
}

function row(run: Run): string[] {
  const { id, name, state, remote, startedAt, endedAt = Date.now() } = run;
  const where = remote ? [remote.host, remote.jobId].filter(Boolean).join(' ') : 'here';
  return [id, name, where, state, startedAt ? formatDuration(Math.max(1, endedAt - startedAt)) : '', details(run)];
}

export default defineCommand('runs', 'List the runs, after refreshing unfinished ones', (command) =>
  command.option('--no-refresh', 'do not connect to any host').action(async ({ refresh }) => {
    const { api, report } = session(command);
    const runs = await withTransfers((call) => api.runs.list({ refresh }, call));
    const header = ['Id', 'Name', 'Where', 'State', 'Time', ''];
    report(runs, () =>
      runs.length > 0 ? table(header, runs.map(row)) : 'There are no runs. Start one with "slipway run".',
    );
  }),
);
