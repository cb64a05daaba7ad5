import { type Report, offeredFix } from '../diagnostic';
import type { ClusterNode } from '../model';
import { addPair, setValue } from '../syntax/edit';
import { type Pair, lastPair } from '../syntax/lexer';
import { idRange, parseIds, parseInteger, parseLimit } from '../syntax/values';

export type Topology = Pick<ClusterNode, 'cpus' | 'sockets' | 'coresPerSocket' | 'threadsPerCore'>;

/** How much of the hardware a node line states. Checks claim no more than it supports. */
export type Stated = 'nothing' | 'cpus' | 'sockets';

const MAX_CPUS = 65_535;

/** Fills in what a node line leaves out, as Slurm does. */
export function readTopology(report: Report, pairs: Pair[], head: Pair): { topology: Topology; stated: Stated } {
  let isReadable = true;
  function count(key: string, alias?: string): number | undefined {
    const pair = lastPair(pairs, key, alias);
    if (!pair) return undefined;
    const value = parseInteger(pair.value, 'uint16');
    if (value === undefined) isReadable = false;
    if (value === 0) report.warning('topology', pair, `${pair.key}=0 makes no sense, and Slurm uses 1.`);
    return value === 0 ? 1 : value;
  }
  const given = count('CPUs', 'Procs');
  const boards = count('Boards') ?? 1;
  const perBoard = count('SocketsPerBoard');
  const total = count('Sockets');
  const cores = count('CoresPerSocket');
  const threadsPerCore = count('ThreadsPerCore') ?? 1;
  const coresPerSocket = cores ?? 1;
  if (perBoard !== undefined && total !== undefined) {
    const message = 'Sockets and SocketsPerBoard are both set. Slurm logs an error and uses SocketsPerBoard.';
    report.warning('topology', lastPair(pairs, 'Sockets')!, message);
  }

  const inferred = (given ?? NaN) / (coresPerSocket * threadsPerCore);
  const sockets =
    perBoard === undefined ? (total ?? (Number.isInteger(inferred) ? inferred : boards)) : boards * perBoard;
  const threads = sockets * coresPerSocket * threadsPerCore;
  if (threads > MAX_CPUS) {
    report.error('topology', head, `The node has more than Slurm's limit of ${MAX_CPUS} CPUs, so it cannot register.`);
    return { topology: { cpus: 1, sockets: 1, coresPerSocket: 1, threadsPerCore: 1 }, stated: 'nothing' };
  }
  const fits = given === undefined || [sockets, sockets * coresPerSocket, threads].includes(given);
  if (!fits && isReadable) {
    const pair = lastPair(pairs, 'CPUs', 'Procs')!;
    const product = `${sockets} sockets × ${coresPerSocket} cores × ${threadsPerCore} threads = ${threads}`;
    const outcome =
      threads > given ? `expects ${threads} CPUs and drains a node with ${given}` : `uses only ${threads}`;
    const message = `${pair.key}=${given} does not match ${product}. Slurm discards it and ${outcome}.`;
    const each = given / threads;
    const fix =
      cores === undefined && Number.isInteger(each)
        ? offeredFix(`Add CoresPerSocket=${each}`, addPair(pair, 'CoresPerSocket', String(each)))
        : offeredFix(`Write ${pair.key}=${threads}`, setValue(pair, String(threads)));
    report.error('topology', pair.line === head.line || pair.from > head.from ? pair : head, message, fix);
  }
  const topology = { cpus: fits ? (given ?? threads) : threads, sockets, coresPerSocket, threadsPerCore };
  const stated = cores !== undefined ? 'sockets' : given !== undefined ? 'cpus' : 'nothing';
  return { topology, stated: isReadable ? stated : 'nothing' };
}

/** The cores that CpuSpecList or CoreSpecCount keeps for the system. */
export function readReservedCores(report: Report, pairs: Pair[], topology: Topology): number[] {
  const { cpus, sockets, coresPerSocket } = topology;
  const cores = sockets * coresPerSocket;
  const list = lastPair(pairs, 'CPUSpecList');
  if (list) {
    const ids = parseIds(list.value, cpus - 1);
    if (!ids) report.warning('reserved-cores', list, `Slurm ignores CpuSpecList unless its ids are in 0-${cpus - 1}.`);
    return [...new Set(ids?.map((id) => Math.floor((id * cores) / cpus)))];
  }
  const pair = lastPair(pairs, 'CoreSpecCount');
  if (!pair) return [];
  let count = parseLimit(pair.value) ?? 0;
  if (count >= cores) {
    report.warning('reserved-cores', pair, `CoreSpecCount=${count} leaves none of ${cores} cores, so Slurm uses 1.`);
    count = 1;
  }
  // Slurm takes the last core of each socket in turn, from the last socket down.
  const taken = (turn: number): number =>
    (sockets - (turn % sockets)) * coresPerSocket - 1 - Math.floor(turn / sockets);
  return idRange(0, count)
    .map(taken)
    .sort((a, b) => a - b);
}
