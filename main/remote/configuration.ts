import { posix } from 'node:path';
import { quote } from 'shlex';
import { clusterFromTexts } from '../cluster/analyse';
import { collectFiles } from '../cluster/collect';
import { machineCluster, parseProcessors } from '../cluster/local';
import type { Cluster, ConfigFiles } from '../cluster/model';
import { nearestRelease } from '../cluster/release';
import { UserError } from '../support/errors';
import { MAX_TEXT_BYTES } from '../support/files';
import { formatBytes } from '../support/units';
import type { Host } from './host';
import { runSlurm, siteOf } from './site';

export interface HostConfiguration {
  /** What Slurm calls itself, such as "slurm-wlm 22.05.8". */
  version: string;
  release: string;
  dir: string;
  files: ConfigFiles;
}

const CLUSTER_LIFETIME_MS = 60_000;

// Where Slurm's own commands look; the folders under /run are the cache of a configless site.
const FIND_CONF = `
for file in "$SLURM_CONF" /etc/slurm{,-llnl}/slurm.conf /usr/local/etc/slurm.conf /run/slurm/conf/slurm.conf; do
  [ -r "$file" ] && echo "$file" && exit
done
timeout 30 scontrol show config | sed -n 's/^SLURM_CONF *= *//p'`;

/** A file's bytes, or undefined when it is absent or not ours to read. */
export async function readRemoteFile(host: Host, path: string): Promise<Buffer | undefined> {
  const script = `file=${quote(path)}; [ -f "$file" ] && [ -r "$file" ] || exit 0
    echo present; head -c ${MAX_TEXT_BYTES + 1} "$file" | base64 -w0`;
  const [present, encoded] = (await host.run(`read ${path}`, script)).split('\n');
  const bytes = present ? Buffer.from(encoded, 'base64') : undefined;
  if (bytes && bytes.length > MAX_TEXT_BYTES) {
    throw new UserError(`${path} on ${host.name} is over the limit of ${formatBytes(MAX_TEXT_BYTES)}.`);
  }
  return bytes;
}

export async function findSlurmConf(host: Host): Promise<string> {
  const path = (await runSlurm(host, 'find slurm.conf', FIND_CONF)).trim();
  if (path) return path;
  throw new UserError(`slurm.conf was not found on ${host.name}. Set SLURM_CONF in your profile there.`);
}

export async function readConfiguration(host: Host): Promise<HostConfiguration> {
  const main = await findSlurmConf(host);
  const dir = posix.dirname(main);
  const files = await collectFiles(async (name) => {
    const bytes = await readRemoteFile(host, name === 'slurm.conf' ? main : posix.resolve(dir, name));
    return bytes?.toString();
  });
  if (files['slurm.conf'] === undefined) {
    throw new UserError(`${main} cannot be read on ${host.name}. Point SLURM_CONF at a readable copy there.`);
  }
  const { slurm: version } = await siteOf(host);
  return { version, release: nearestRelease(version), dir, files };
}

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

/** The host's Slurm cluster or, on a workstation, the machine itself. */
export function readCluster(host: Host): Promise<Cluster> {
  return host.remember('cluster', CLUSTER_LIFETIME_MS, async () => {
    if (!(await siteOf(host)).slurm) return readWorkstation(host);
    const { files, release } = await readConfiguration(host);
    return clusterFromTexts(files, { release });
  });
}
