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
  /** Slurm's id, for the filter. */
  jobId?: string;
  job?: QueuedJob;
}

export const COLUMNS: Column<Row>[] = [
  { id: 'name', label: 'Name', value: ({ name }) => name, width: 'minmax(70px, 5fr)' },
  { id: 'state', label: 'State', value: ({ label }) => label, width: '76px' },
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
  const { id, name, remote, createdAt } = run;
  return { key: id, name, where: remote?.host ?? 'here', ...stateOf(run), time: createdAt, jobId: remote?.jobId };
}

/** Its cells are worked out when they are read, since a queue may hold half a million jobs. */
export class QueueRow implements Row {
  constructor(
    private readonly host: string,
    readonly job: QueuedJob,
  ) {}

  get key(): string {
    return `${this.host} ${this.job.id}`;
  }

  get name(): string {
    return this.job.name;
  }

  get where(): string {
    return `${this.job.user}@${this.host}`;
  }

  get label(): string {
    return queueStateOf(this.job).label;
  }

  get tone(): Tone {
    return queueStateOf(this.job).tone;
  }

  get time(): number | undefined {
    return this.job.start;
  }
}

export function hasKey(...keys: (string | undefined)[]): (row: Row) => boolean {
  return ({ key }) => keys.includes(key);
}

/** The queue without the jobs that are listed as runs already. */
export function withoutOwn(queue: Row[], own: Row[], host: string): Row[] {
  const ids = new Set(own.filter(({ where }) => where === host).map(({ jobId }) => Number(jobId)));
  return ids.size === 0 ? queue : queue.filter(({ job }) => !ids.has(Number.parseInt(job?.id ?? '')));
}

export function filterRows(rows: Row[], filter: string): Row[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter(({ key, name, where, label, jobId, job }) => {
    const text = `${key} ${name} ${where} ${label} ${jobId ?? job?.partition ?? ''}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
