import { posix } from 'node:path';
import { quote } from 'shlex';
import { collectFiles } from '../cluster/collect';
import type { ConfigFiles } from '../cluster/model';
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
