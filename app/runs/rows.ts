import type { QueuedJob } from '../../main/api/hosts';
import type { Run } from '../../main/api/runs';
import type { Column } from '../ui/data-table';
import { type Tone, queueStateOf, shortTime, stateOf } from './describe';

/** A line of the list: one of the workspace's runs, or somebody's job in a host's queue. */
export interface Row {
  key: string;
  name: string;
  where: string;
  label: string;
  tone: Tone;
  time?: number;
  run?: Run;
  job?: QueuedJob;
}

export const COLUMNS: Column<Row>[] = [
  { id: 'name', label: 'Name', value: ({ name }) => name, width: 'minmax(70px, 5fr)' },
  { id: 'state', label: 'State', value: ({ label }) => label, width: '72px' },
  { id: 'where', label: 'Where', value: ({ where }) => where, width: 'minmax(40px, 3.2fr)' },
  {
    id: 'time',
    label: 'When',
    value: ({ time }) => time && new Date(time).toISOString(),
    text: ({ time }) => (time ? shortTime(time) : ''),
    width: '42px',
  },
];

export function runRow(run: Run): Row {
  return { key: run.id, name: run.name, where: run.remote?.host ?? 'here', ...stateOf(run), time: run.createdAt, run };
}

/** The queue without the jobs that are listed as runs already. */
export function queueRows(host: string, queue: QueuedJob[], ownJobIds: Set<string>): Row[] {
  return queue
    .filter(({ id }) => !ownJobIds.has(`${Number.parseInt(id)}`))
    .map((job) => ({
      key: `${host} ${job.id}`,
      name: job.name,
      where: `${job.user}@${host}`,
      ...queueStateOf(job),
      time: job.start,
      job,
    }));
}

export function filterRows(rows: Row[], filter: string): Row[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter(({ key, name, where, label, run, job }) => {
    const text = `${key} ${name} ${where} ${label} ${run?.remote?.jobId ?? job?.partition ?? ''}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
