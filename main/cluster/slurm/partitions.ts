import { type Checking, NO_SLURMCTLD, excerpt, placeOf } from '../diagnostic';
import { splitHostlist } from '../hostlist';
import type { MemoryLimits, Partition } from '../model';
import { type Document, pairsOf, recordsOf, withDefaults } from '../schema/document';
import { type Hostlists, listed } from '../syntax/hostlists';
import { type Pair, lastPair } from '../syntax/lexer';
import { parseBoolean, parseLimit, parseMinutes } from '../syntax/values';
import { type Nodes, undefinedNodes } from './nodes';

type Resolve = (pair: Pair | undefined) => string[];

/** Resolves a Nodes= value, whose items are hostlists, node sets or ALL. */
function nodeResolver({ report, budget }: Checking, slurm: Document, nodes: Nodes, hostlists: Hostlists): Resolve {
  const everyNode = [...nodes.byName.keys()];
  const sets = new Map<string, string[]>();
  const resolved = new Map<string, string[]>();

  function resolve(pair: Pair | undefined, isUsed = true): string[] {
    if (!pair) return [];
    if (/^all$/i.test(pair.value)) return everyNode;
    if (resolved.has(pair.value)) return resolved.get(pair.value)!;
    const items = splitHostlist(pair.value);
    const plain = hostlists.expand(items.filter((item) => !sets.has(item)).join(','), pair, NO_SLURMCTLD) ?? [];
    const unknown = undefinedNodes(nodes, plain);
    if (unknown.length > 0) {
      const outcome = isUsed ? NO_SLURMCTLD : `${NO_SLURMCTLD} once a partition has this set`;
      const message = `No NodeName line defines ${listed(unknown)}, so ${outcome}.`;
      report.add(isUsed ? 'error' : 'warning', 'undefined-node', pair, message);
    }
    const members = [...new Set(items)].flatMap((item) => sets.get(item) ?? []);
    budget.spend(members.length);
    const names = [...new Set([...plain.filter((name) => nodes.byName.has(name)), ...members])];
    if (unknown.length === 0) resolved.set(pair.value, names);
    return names;
  }

  const partitionLists = recordsOf(slurm, 'PartitionName').map(({ pairs }) => lastPair(pairs, 'Nodes')?.value ?? '');
  const used = new Set(partitionLists.flatMap(splitHostlist));
  for (const { pairs } of recordsOf(slurm, 'NodeSet')) {
    const head = pairs[0]!;
    if (nodes.byName.has(head.value)) {
      report.error('duplicate-node', head, `A node is called ${head.value} too, so ${NO_SLURMCTLD}. Rename the set.`);
    }
    const feature = lastPair(pairs, 'Feature')?.value;
    budget.spend(nodes.byName.size / 8);
    const featured = nodes.lines.filter(({ shape }) => feature !== undefined && shape.features.includes(feature));
    sets.set(head.value, [
      ...resolve(lastPair(pairs, 'Nodes'), used.has(head.value)),
      ...featured.flatMap(({ names }) => names),
    ]);
  }
  return resolve;
}

function readMemory(own: (key: string) => string | undefined, inherited: MemoryLimits = {}): MemoryLimits {
  const limit = (key: string): number | undefined => parseLimit(own(key)) || undefined;
  // The two forms of a limit exclude each other, and the one per node wins.
  const either = (kind: string, perCpu?: number, perNode?: number): (number | undefined)[] => {
    const [cpu, node] = [limit(`${kind}MemPerCPU`), limit(`${kind}MemPerNode`)];
    return node ? [undefined, node] : cpu ? [cpu, undefined] : [perCpu, perNode];
  };
  const [defaultPerCpuMiB, defaultPerNodeMiB] = either('Def', inherited.defaultPerCpuMiB, inherited.defaultPerNodeMiB);
  const [maxPerCpuMiB, maxPerNodeMiB] = either('Max', inherited.maxPerCpuMiB, inherited.maxPerNodeMiB);
  const defaultPerGpuMiB = limit('DefMemPerGPU') ?? inherited.defaultPerGpuMiB;
  return { defaultPerCpuMiB, defaultPerNodeMiB, defaultPerGpuMiB, maxPerCpuMiB, maxPerNodeMiB };
}

function readPartition(head: Pair, pairs: Pair[], nodes: string[], clusterMemory: MemoryLimits): Partition {
  const text = (key: string, alias?: string): string | undefined => lastPair(pairs, key, alias)?.value;
  const minutes = (key: string): number | undefined => {
    const value = parseMinutes(text(key) ?? '');
    return value === Infinity ? undefined : value;
  };
  return {
    name: head.value,
    nodes,
    isDefault: parseBoolean(text('Default')) === true,
    isRestricted:
      ['Hidden', 'RootOnly', 'ReqResv'].some((key) => parseBoolean(text(key))) ||
      ['AllowGroups', 'AllowAccounts'].some((key) => !/^(all)?$/i.test(text(key) ?? '')),
    state: text('State')?.toUpperCase() ?? 'UP',
    overSubscribe: text('OverSubscribe', 'Shared')?.toUpperCase() ?? 'NO',
    maxTimeMinutes: minutes('MaxTime'),
    defaultTimeMinutes: minutes('DefaultTime'),
    minNodes: parseLimit(text('MinNodes')),
    maxNodes: parseLimit(text('MaxNodes')),
    maxCpusPerNode: parseLimit(text('MaxCPUsPerNode')),
    memory: readMemory(text, clusterMemory),
    source: { file: head.file, line: head.line },
  };
}

function checkCoverage({ report }: Checking, nodes: Nodes, partitions: Partition[]): void {
  const covered = new Set<string>();
  for (const names of new Set(partitions.map((partition) => partition.nodes))) {
    for (const name of names) covered.add(name);
  }
  if (!nodes.complete || covered.size === nodes.byName.size) return;
  for (const { head, names } of nodes.lines) {
    const idle = names.filter((name) => !covered.has(name));
    if (idle.length > 0) report.info('no-partition', head, `${listed(idle)} is in no partition, so it runs no jobs.`);
  }
}

export function readPartitions(checking: Checking, slurm: Document, nodes: Nodes, hostlists: Hostlists): Partition[] {
  const { report } = checking;
  const resolve = nodeResolver(checking, slurm, nodes, hostlists);
  const clusterMemory = readMemory((key) => slurm.settings.text(key));
  const partitions = new Map<string, Partition>();
  let chosen: Partition | undefined;
  let first: Pair | undefined;

  for (const record of withDefaults(slurm, 'PartitionName')) {
    const [{ statement }, pairs] = [record, pairsOf(record)];
    const head = statement.head!;
    first ??= head;
    const partition = readPartition(head, pairs, resolve(lastPair(pairs, 'Nodes')), clusterMemory);
    const earlier = partitions.get(head.value);
    if (earlier) {
      const message = `Partition ${head.value} is already defined at ${placeOf(earlier.source!)}, so ${NO_SLURMCTLD}.`;
      report.error('duplicate-partition', head, message);
      continue;
    }
    checking.budget.spend(partition.nodes.length / 8);
    partitions.set(head.value, partition);
    if (partition.isDefault && chosen) {
      report.warning(
        'default-partition',
        head,
        `${chosen.name} is a default too. Slurm keeps the last, ${head.value}.`,
      );
      chosen.isDefault = false;
    }
    if (partition.isDefault) chosen = partition;
    if ((partition.defaultTimeMinutes ?? 0) > (partition.maxTimeMinutes ?? Infinity)) {
      const message = 'DefaultTime is over MaxTime, so Slurm discards it and uses MaxTime.';
      report.warning('partition-limits', lastPair(statement.pairs, 'DefaultTime', 'MaxTime') ?? head, message);
    }
    if ((partition.minNodes ?? 0) > (partition.maxNodes ?? Infinity)) {
      report.warning('partition-limits', head, `MinNodes is over MaxNodes, so no job can start in ${head.value}.`);
    }
  }
  for (const { pairs } of slurm.complete ? recordsOf(slurm, 'PartitionName') : []) {
    const pair = lastPair(pairs, 'Alternate');
    if (!pair || partitions.has(pair.value)) continue;
    report.warning(
      'undefined-partition',
      pair,
      `There is no partition ${excerpt(pair.value)} for jobs to fall back on.`,
    );
  }
  if (first && !chosen && slurm.complete) {
    report.info('default-partition', first, 'No partition has Default=YES, so every job must name one.');
  }
  checkCoverage(checking, nodes, [...partitions.values()]);
  return [...partitions.values()];
}
