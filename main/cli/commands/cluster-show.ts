import type { Cluster, ClusterNode } from '../../api/clusters';
import { compressHostlist } from '../../cluster/hostlist';
import { formatGres } from '../../cluster/slurm/node-gres';
import { groupBy } from '../../support/collections';
import { formatBytes, formatCount, formatDuration } from '../../support/units';
import { RELEASE_OPTION } from '../cluster-output';
import { defineCommand } from '../command';
import { session } from '../session';
import { type Cell, table } from '../table';

function hardwareOf(node: ClusterNode): Cell[] {
  const shape = `${node.sockets}:${node.coresPerSocket}:${node.threadsPerCore}`;
  return [node.cpus, shape, formatBytes(node.memoryMiB * 2 ** 20), formatGres(node.gres), node.features.join(',')];
}

function describe({ name, release, nodes, partitions }: Cluster): string {
  const alike = groupBy(nodes, (node) => hardwareOf(node).join(' '));
  const nodeRows = [...alike.values()].map((group) => [
    compressHostlist(group.map((node) => node.name)),
    ...hardwareOf(group[0]),
  ]);
  const partitionRows = partitions.map((partition) => [
    partition.name + (partition.isDefault ? '*' : ''),
    partition.state,
    partition.maxTimeMinutes === undefined ? 'none' : formatDuration(partition.maxTimeMinutes * 60_000),
    compressHostlist(partition.nodes),
  ]);
  return [
    `${name}: ${formatCount(nodes.length, 'node')}, as Slurm ${release} sees them`,
    table(['NODES', 'CPUS', 'S:C:T', 'MEMORY', 'GRES', 'FEATURES'], nodeRows),
    table(['PARTITION', 'STATE', 'TIME LIMIT', 'NODES'], partitionRows),
  ].join('\n\n');
}

export default defineCommand('cluster show', 'Show the cluster as Slurm would see it', (command) =>
  command
    .argument('<dir>', 'the folder of configuration files')
    .option(...RELEASE_OPTION)
    .action(async (dir, { slurm }) => {
      const { api, report } = session(command);
      const cluster = await api.clusters.show({ dir, release: slurm });
      const errors = formatCount(cluster.errors.length, 'error');
      const note = cluster.errors.length > 0 ? `\n\nThe files have ${errors}: see "slipway cluster check".` : '';
      report(cluster, () => describe(cluster) + note);
    }),
);
