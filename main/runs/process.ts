import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import type { ProcessIdentity } from './record';

/** When a live process began; undefined when there is none. Windows does not tell, which gives the empty text. */
function birthOf(pid: number): string | undefined {
  try {
    if (process.platform === 'linux') {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
      return state === 'Z' ? undefined : `${boot} ${fields[18]}`;
    }
    process.kill(pid, 0);
    if (process.platform === 'win32') return '';
    // The window and a terminal differ in locale, and a laptop changes its time zone.
    return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', `${pid}`], { env: { LC_ALL: 'C', TZ: 'UTC' } }).toString();
  } catch {
    return undefined;
  }
}

export function identify(pid: number): ProcessIdentity {
  return { machine: hostname(), pid, birth: birthOf(pid) ?? '' };
}

/** Undefined for a process of another machine that shares the workspace, or whose id may have gone to another. */
export function isAlive({ machine, pid, birth }: ProcessIdentity): boolean | undefined {
  if (birthOf(pid) === birth) return birth !== '' || pid === process.pid ? true : undefined;
  return machine === hostname() ? false : undefined;
}
