import { type Checking, placeOf } from '../diagnostic';
import { MAX_HOSTS } from '../hostlist';
import type { ClusterNode, Gres } from '../model';
import { atLeast } from '../release';
import { type Defaulted, type Document, isDefault, pairsOf, recordsOf, withDefaults } from '../schema/document';
import { REFUSAL } from '../schema/keys';
import { type Hostlists, listed } from '../syntax/hostlists';
import { type Pair, type Statement, lastPair } from '../syntax/lexer';
import { parseLimit, parseList } from '../syntax/values';
import { readNodeGres } from './node-gres';
import { type Stated, readReservedCores, readTopology } from './topology';

/** The nodes of one NodeName line. */
export interface NodeLine extends Defaulted {
  head: Pair;
  names: string[];
  shape: Omit<ClusterNode, 'name' | 'devices' | 'hostHcas' | 'gres' | 'source'>;
  stated: Stated;
  /** Undefined when Gres cannot be read. */
  gres: Gres[] | undefined;
}

export interface Nodes {
  lines: NodeLine[];
  byName: Map<string, NodeLine>;
  /** False when more nodes may be defined in what could not be read. */
  complete: boolean;
}

const ADDRESS_KEYS = ['NodeAddr', 'NodeHostname', 'BcastAddr'];
const PER_NODE_KEYS = [...ADDRESS_KEYS, 'Port'];

function checkAddresses({ release, report }: Checking, hostlists: Hostlists, pairs: Pair[], nodes: number): void {
  for (const key of PER_NODE_KEYS) {
    const pair = lastPair(pairs, key);
    if (!pair) continue;
    const text = key === 'Port' && !pair.value.startsWith('[') ? `[${pair.value}]` : pair.value;
    const count = hostlists.expand(text, pair, REFUSAL.slurm)?.length ?? nodes;
    const isExactOrOne = key === 'Port' || atLeast(release, '24.11');
    if (isExactOrOne ? count === nodes || count === 1 : count >= nodes) continue;
    const message = `${key} has ${count} entries for ${nodes} nodes, so ${REFUSAL.slurm}. Give one for each node.`;
    report.error('address-count', pair, message);
  }
}

function readShape({ report }: Checking, head: Pair, pairs: Pair[]): Pick<NodeLine, 'shape' | 'stated'> {
  const { topology, stated } = readTopology(report, pairs, head);
  const memoryMiB = parseLimit(lastPair(pairs, 'RealMemory')?.value) ?? 1;
  const reserved = lastPair(pairs, 'MemSpecLimit');
  let reservedMemoryMiB = parseLimit(reserved?.value) ?? 0;
  if (reserved && reservedMemoryMiB >= memoryMiB) {
    report.warning('reserved-memory', reserved, `MemSpecLimit is not below RealMemory=${memoryMiB}, so Slurm uses 0.`);
    reservedMemoryMiB = 0;
  }
  const shape = {
    cpus: topology.cpus,
    sockets: topology.sockets,
    coresPerSocket: topology.coresPerSocket,
    threadsPerCore: topology.threadsPerCore,
    memoryMiB,
    reservedMemoryMiB,
    scratchMiB: parseLimit(lastPair(pairs, 'TmpDisk')?.value) ?? 0,
    reservedCores: readReservedCores(report, pairs, topology),
    features: parseList(pairs.findLast(({ key }) => key === 'Feature' || key === 'Features')?.value),
    state: lastPair(pairs, 'State')?.value.toUpperCase() ?? 'UNKNOWN',
    weight: parseLimit(lastPair(pairs, 'Weight')?.value) ?? 1,
  };
  return { shape, stated };
}

function checkDefaults({ report }: Checking, slurm: Document): void {
  for (const { pairs } of recordsOf(slurm, 'NodeName').filter(isDefault)) {
    for (const pair of pairs.filter(({ key }) => ADDRESS_KEYS.includes(key))) {
      report.error('default-address', pair, `NodeName=DEFAULT may not set ${pair.key}, so ${REFUSAL.slurm}.`);
    }
  }
}

export function readNodes(checking: Checking, slurm: Document, hostlists: Hostlists): Nodes {
  const { release, report } = checking;
  const nodes: Nodes = { lines: [], byName: new Map(), complete: slurm.complete };
  const knownGres = new Map<string | undefined, Gres[] | undefined>();
  const faultless = new Map<Statement | undefined, NodeLine>();

  function readLine({ statement, defaults }: Defaulted, names: string[] | undefined): NodeLine {
    const head = statement.head!;
    const like = faultless.get(statement.original);
    if (like?.defaults === defaults && like.names.length === names?.length) return { ...like, statement, head, names };
    const before = report.calls;
    if (names) checkAddresses(checking, hostlists, statement.pairs, names.length);
    const pairs = pairsOf({ statement, defaults });
    const declared = lastPair(pairs, 'Gres');
    const gres = knownGres.get(declared?.value) ?? readNodeGres(report, declared);
    knownGres.set(declared?.value, gres);
    const { shape, stated } = readShape(checking, head, pairs);
    const line = { statement, defaults, head, names: names ?? [], shape, stated, gres };
    if (report.calls === before) faultless.set(statement.original ?? statement, line);
    return line;
  }

  checkDefaults(checking, slurm);
  for (const record of withDefaults(slurm, 'NodeName')) {
    const head = record.statement.head!;
    if (/^all$/i.test(head.value) && atLeast(release, '22.05')) {
      report.error('reserved-name', head, `ALL is reserved and cannot name a node, so ${REFUSAL.slurm}.`);
    }
    if (head.value.trim() === '') report.error('bad-hostlist', head, `NodeName is empty, so ${REFUSAL.slurm}.`);
    const names = hostlists.expand(head.value, head, REFUSAL.slurm, MAX_HOSTS - nodes.byName.size);
    if (!names) nodes.complete = false;
    const line = readLine(record, names);
    checking.budget.spend(line.shape.reservedCores.length + line.shape.features.length + (line.gres?.length ?? 0));
    const repeated: string[] = [];
    for (const name of line.names) {
      if (nodes.byName.has(name)) repeated.push(name);
      else nodes.byName.set(name, line);
    }
    if (repeated.length > 0) {
      faultless.delete(line.statement.original ?? line.statement);
      line.names = [...new Set(line.names)].filter((name) => nodes.byName.get(name) === line);
      const first = placeOf(nodes.byName.get(repeated[0]!)!.head);
      report.error('duplicate-node', head, `${listed(repeated)} is already defined at ${first}, so ${REFUSAL.slurm}.`);
    }
    if (line.names.length > 0) nodes.lines.push(line);
  }
  return nodes;
}

/** The pair that counts for the nodes of a line, which a DEFAULT line may give. */
export function nodePair(line: NodeLine, key: string, alias?: string): Pair | undefined {
  return lastPair(pairsOf(line), key, alias);
}

/** Those of `names` that are certainly not nodes. */
export function undefinedNodes({ byName, complete }: Nodes, names: string[]): string[] {
  return complete ? names.filter((name) => !byName.has(name)) : [];
}
