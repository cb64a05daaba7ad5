import { clusterFromTexts } from '../cluster/analyse';
import { machineCluster, parseProcessors } from '../cluster/machine';
import type { Cluster } from '../cluster/model';
import { withSiteSettings } from '../cluster/workspace';
import type { Place } from '../jobs/place';
import { readConfiguration } from './configuration';
import type { Host } from './host';
import { runSlurm, siteOf } from './site';

const CLUSTER_LIFETIME_MS = 60_000;

async function readWorkstation(host: Host): Promise<Cluster> {
  const script = `${(await siteOf(host)).preamble}
    cat /proc/cpuinfo; grep MemTotal /proc/meminfo; echo "host: $(uname -n)"
    nvidia-smi --query-gpu=name --format=csv,noheader 2>/dev/null | sed 's/^/gpu: /'`;
  const text = await host.run('count the cores', script);
  return machineCluster({
    name: /^host: ([^.\n]*)/m.exec(text)?.[1] ?? host.name,
    ...(parseProcessors(text) ?? { sockets: 1, coresPerSocket: 1, threadsPerCore: 1 }),
    memoryMiB: Math.floor(Number(/^MemTotal:\s*(\d+)/m.exec(text)?.[1]) / 1024),
    // Without a driver, nvidia-smi prints a sentence in place of the names.
    gpus: [...text.matchAll(/^gpu: (?!.*(?:failed|No devices))(.+)$/gim)].map(([, name]) => ({ name })),
  });
}

const NODE_LINE =
  'NodeName=%N CPUs=%c Sockets=%X CoresPerSocket=%Y ThreadsPerCore=%Z RealMemory=%m TmpDisk=%d Weight=%w';

/** Dynamic nodes tell the controller what they have, and are in no file. */
async function describeLiveNodes(host: Host): Promise<string> {
  const query = `timeout 30 sinfo -h -a -N -o '${NODE_LINE} Features=%f Gres=%G'`;
  const lines = (await runSlurm(host, 'read the nodes', query)).replaceAll('=(null)', '=""').split('\n');
  return [...new Set(lines)].join('\n');
}

async function readSlurmCluster(host: Host): Promise<Cluster> {
  const { files, release } = await readConfiguration(host);
  const mayGrow = Object.values(files).some((text) => /^[ \t]*MaxNodeCount\b/im.test(text));
  // A node that the files define too keeps that first definition.
  const live = mayGrow ? `\n${await describeLiveNodes(host)}` : '';
  return clusterFromTexts({ ...files, 'slurm.conf': files['slurm.conf'] + live }, { release });
}

/** The host's Slurm cluster or, on a workstation, the machine itself, with the workspace's settings for it. */
export async function readPlace(host: Host, workspace: string): Promise<Place> {
  const { slurm } = await siteOf(host);
  const cluster = await host.remember('cluster', CLUSTER_LIFETIME_MS, () =>
    slurm ? readSlurmCluster(host) : readWorkstation(host),
  );
  return { cluster: await withSiteSettings(cluster, host.name, workspace), scheduler: slurm ? 'slurm' : 'none' };
}
