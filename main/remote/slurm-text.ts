import { sum } from '../support/collections';

/** Delimited formats that mean the same from Slurm 20.11 on. Free text comes last, since it may hold the delimiter. */
export const QUEUE_FORMAT = '@|%i|%T|%u|%P|%D|%S|%M|%L|%N|%r|%j';
export const NODE_FORMAT = '@|%N|%T|%C|%R|%E';
export const ACCOUNTING_FIELDS = 'JobID,State,ElapsedRaw,TotalCPU,AllocCPUS,AllocTRES,TRESUsageInTot';

export interface QueueRow {
  /** `123`, a heterogeneous job's component `123+1`, or array tasks `123_4` and `123_[5-9]`. */
  id: string;
  state: string;
  user: string;
  partition: string;
  nodeCount: number;
  /** When it started or is expected to, in milliseconds since 1970. */
  start?: number;
  elapsedSeconds?: number;
  secondsLeft?: number;
  nodes: string;
  reason: string;
  name: string;
}

export interface NodeState {
  name: string;
  /** In lower case, such as idle, mixed, allocated, drained or down. */
  state: string;
  responding: boolean;
  reason?: string;
  cpusAllocated: number;
  cpusTotal: number;
  partitions: string[];
}

export interface Accounting {
  /** Of the job, or of each component or array task. */
  states: string[];
  outOfMemory: boolean;
  cpu?: number;
  memory?: number;
  peakBytes?: number;
}

function rows(text: string, fields: number): string[][] {
  return text.split('\n').flatMap((line) => {
    const [tag, ...cells] = line.trimEnd().split('|');
    if (tag !== '@' || cells.length < fields) return [];
    return [[...cells.slice(0, fields - 1), cells.slice(fields - 1).join('|')]];
  });
}

/** The id that sbatch printed, for any component or task of that job. */
export function leaderId(id: string): string {
  return id.split(/[+_.]/, 1)[0];
}

/** `[DAYS-][HOURS:]MINUTES:SECONDS[.FRACTION]`; undefined for UNLIMITED, INVALID and the like. */
export function parseElapsed(text: string): number | undefined {
  const match = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)$/.exec(text);
  if (!match) return undefined;
  const [days, hours, minutes, seconds] = match.slice(1).map((part) => Number(part ?? 0));
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

export function parseQueue(text: string): QueueRow[] {
  return rows(text, 11).map(([id, state, user, partition, nodeCount, start, elapsed, left, nodes, reason, name]) => ({
    id,
    state,
    user,
    partition,
    nodeCount: Number.parseInt(nodeCount) || 0,
    start: Number(start) * 1000 || undefined,
    elapsedSeconds: parseElapsed(elapsed),
    secondsLeft: parseElapsed(left),
    nodes,
    reason,
    name,
  }));
}

/** sinfo lists a node once for each of its partitions. */
export function parseNodes(text: string): NodeState[] {
  const nodes = new Map<string, NodeState>();
  for (const [name, state, cpus, partition, reason] of rows(text, 5)) {
    const [cpusAllocated, , , cpusTotal] = cpus.split('/').map(Number);
    const node = nodes.get(name) ?? {
      name,
      state: state.toLowerCase().replace(/[^a-z_]+$/, ''),
      responding: !state.includes('*'),
      reason: reason === 'none' ? undefined : reason,
      cpusAllocated: cpusAllocated || 0,
      cpusTotal: cpusTotal || 0,
      partitions: [],
    };
    node.partitions.push(partition);
    nodes.set(name, node);
  }
  return [...nodes.values()];
}

function memoryIn(resources: string): number {
  const match = /(?:^|,)mem=([\d.]+)([KMGTP]?)/.exec(resources);
  return (match && Number(match[1]) * 1024 ** (match[2] ? 'KMGTP'.indexOf(match[2]) + 1 : 0)) || 0;
}

/** Reads `sacct -nP`. As in seff, a job's peak memory is that of its hungriest step, summed over the step's tasks. */
export function parseAccounting(text: string): Map<string, Accounting> {
  const totals = new Map<string, { lines: string[][]; peaks: Map<string, number> }>();
  for (const line of text.split('\n')) {
    const cells = line.trimEnd().split('|');
    if (cells.length !== 7 || !/^\d/.test(cells[0])) continue;
    const job = totals.get(leaderId(cells[0])) ?? { lines: [], peaks: new Map<string, number>() };
    const [part] = cells[0].split('.');
    job.lines.push(cells);
    job.peaks.set(part, Math.max(job.peaks.get(part) ?? 0, memoryIn(cells[6])));
    totals.set(leaderId(cells[0]), job);
  }
  const share = (used: number, given: number): number | undefined => (used > 0 && given > 0 ? used / given : undefined);
  return new Map(
    [...totals].map(([id, { lines, peaks }]) => {
      const parts = lines.filter(([name]) => !name.includes('.'));
      const peakBytes = sum([...peaks.values()]);
      const accounting = {
        // "CANCELLED by 1000"
        states: parts.map(([, state]) => state.split(' ')[0]),
        outOfMemory: lines.some(([, state]) => state === 'OUT_OF_MEMORY'),
        cpu: share(
          sum(parts.map((cells) => parseElapsed(cells[3]) ?? 0)),
          sum(parts.map((cells) => Number(cells[2]) * Number(cells[4]))),
        ),
        memory: share(peakBytes, sum(parts.map((cells) => memoryIn(cells[5])))),
        peakBytes: peakBytes || undefined,
      };
      return [id, accounting];
    }),
  );
}
