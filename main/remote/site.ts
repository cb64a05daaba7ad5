import { quote } from 'shlex';
import { UserError } from '../support/errors';
import type { Host } from './host';
import { inLoginShell } from './session';

/** What a host is, as seen from a login. */
export interface Site {
  /** Where Slipway keeps runs and kits. */
  root: string;
  /** As `uname -m` has it. */
  machine: string;
  /** Empty where the C library is not glibc. */
  glibc: string;
  /** What `sbatch --version` prints; empty on a workstation. */
  slurm: string;
  /** Lines that let a script find Slurm's commands without the cost of a login shell, and fix their output. */
  preamble: string;
}

const SITE_LIFETIME_MS = 600_000;

/** Keeps the user's own settings from changing what Slurm's commands select and print. */
export const QUIET_SLURM =
  'export LC_ALL=C SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0; unset ${!SQUEUE_*} ${!SINFO_*} ${!SACCT_*} ${!SCANCEL_*}';

// What gives away a cluster's login node when sbatch does not answer there.
const CLUSTER_SIGN = `
for file in "$SLURM_CONF" /{etc/slurm{,-llnl},run/slurm/conf}/slurm.conf \\
  /{opt,usr/local}/slurm{,/current}/bin/sbatch; do
  [ -e "$file" ] && echo "sign=$file" && exit
done
name=$(module -t avail slurm 2>&1 | grep -iE -m 1 '^([^ /][^ ]*/)?slurm([/(]|$)') &&
  echo "sign=the module $name" && exit
type -P qsub bsub pjsub flux | sed 's/^/rival=/'`;

const PROBE = `
echo "root=\${SLIPWAY_HOME:-$HOME/.slipway}"
echo "system=$(uname -s)"
echo "machine=$(uname -m)"
echo "glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null | cut -d' ' -f2)"
for name in PATH LD_LIBRARY_PATH SLURM_CONF SLURM_CONF_SERVER; do echo "$name=\${!name}"; done
[ "$SLIPWAY_SCHEDULER" = none ] && exit
if type -P sbatch >/dev/null; then
  answer=$(timeout 20 sbatch --version 2>&1) && echo "slurm=$(grep -i '^slurm' <<<"$answer" || echo Slurm)" && exit
  echo "complaint=sbatch: \${answer//$'\\n'/ }"
fi${CLUSTER_SIGN}`;

export function parsePairs(text: string): Record<string, string | undefined> {
  return Object.fromEntries([...text.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]));
}

/** A job that was meant for a cluster must never run on its login node. */
function refuseLoginNode(name: string, { complaint, sign, rival }: Record<string, string | undefined>): void {
  const otherwise = 'To run jobs on that machine itself, export SLIPWAY_SCHEDULER=none in your profile there.';
  // A client that was never configured ends by looking for a controller in the DNS.
  if (complaint !== undefined && (sign !== undefined || !complaint.includes('DNS SRV lookup failed'))) {
    throw new UserError(`Slurm does not work on ${name} (${complaint}). ${otherwise}`);
  }
  if (sign !== undefined) {
    throw new UserError(
      `${name} has Slurm (${sign}), but a login finds no sbatch. Load Slurm in your bash profile there. ${otherwise}`,
    );
  }
  if (rival !== undefined) throw new UserError(`${name} has a scheduler other than Slurm (${rival}). ${otherwise}`);
}

async function probe(host: Host): Promise<Site> {
  const output = await host.run('look around', inLoginShell(PROBE));
  const {
    root,
    system,
    machine = '',
    glibc = '',
    slurm = '',
    complaint,
    sign,
    rival,
    ...environment
  } = parsePairs(output);
  if (root === undefined) {
    throw new UserError(`A login shell on ${host.name} runs no commands. Check for an "exec" in its bash profile.`);
  }
  if (system !== 'Linux') throw new UserError(`${host.name} runs ${system}. Remote runs need a Linux host.`);
  if (!/^\/[^%\\]*$/.test(root)) {
    throw new UserError(`Set SLIPWAY_HOME on ${host.name} to an absolute path without % or \\; it is "${root}".`);
  }
  refuseLoginNode(host.name, { complaint, sign, rival });
  const exports = Object.entries(environment).flatMap(([name, value]) => (value ? [`${name}=${quote(value)}`] : []));
  const preamble = `export ${exports.join(' ')}\n${QUIET_SLURM}`;
  return { root, machine, glibc, slurm, preamble };
}

export function siteOf(host: Host): Promise<Site> {
  return host.remember('site', SITE_LIFETIME_MS, () => probe(host));
}

/** Runs a script that uses Slurm's commands and is safe to repeat. */
export async function runSlurm(host: Host, doing: string, script: string): Promise<string> {
  const site = await siteOf(host);
  if (!site.slurm) throw new UserError(`${host.name} has no Slurm: sbatch is not on the PATH of a login.`);
  return host.run(doing, `${site.preamble}\n${script}`);
}
