import { quote } from 'shlex';
import type { RemoteFile } from '../remote/download';
import { PARTIAL_SUFFIX, SMALL_FILE_BYTES } from '../remote/transfer';
import { EVENTS_FILE, OWNER_FILE, isConfined, pointName } from './folder';
import type { RemotePart } from './record';
import type { StatusLine } from './status';

export const GROWING_FILES = [EVENTS_FILE, 'stdout.log', 'stderr.log'];
export const POINT_EVENTS = `results/${pointName('*')}/${EVENTS_FILE}`;
export const MAX_LISTED_FILES = 100_000;
const SETTLING_MS = 30_000;

export function isPointEvents(path: string): boolean {
  return /^results\/point-\d+\/events\.jsonl$/.test(path);
}

/** One look at a run folder on a host. */
export interface Snapshot {
  exists: boolean;
  /** The folder of all runs is missing too, as when its file system is down. */
  offline: boolean;
  /** The host's clock, in milliseconds since 1970. */
  now: number;
  /** Whether the supervisor's process exists, on a workstation. */
  alive: boolean;
  diskFull: boolean;
  status: StatusLine[];
  /** Plain files, by their path in the folder. */
  files: Map<string, RemoteFile>;
}

// The order matters. What a process wrote is complete if it was seen to be gone or to exit before, and a result that
// an event announces is listed if the events were measured before.
const LOOK = `
list() { find "$@" -type f -readable -printf 'F %s %T@ %p\\0' 2>/dev/null | head -z -n ${MAX_LISTED_FILES}; }
look() {
  printf 'R %s\\0' "$now"
  [ -d "\${1%/*}" ] || printf 'O\\0'
  cd "$1" 2>/dev/null && [ -e ${OWNER_FILE} ] || return 0
  printf 'E\\0'
  [ -n "$2" ] && [ /proc/$2/cwd -ef . ] && printf 'A\\0'
  for ranks in exclude include; do grep -rHa --$ranks='*.rank*' '' status; done |
    tr -d '\\0' | sed 's/^status./S /' | tr '\\n' '\\0'
  list ${GROWING_FILES.join(' ')} ${POINT_EVENTS} plan*.json results
  [ $3 = true ] || return 0
  list checkpoints crash.log
  list work \\( -newer ${OWNER_FILE} -o ! -newermt "@$(($(stat -c %Y ${OWNER_FILE}) - 1))" \\)
  [ "$(stat -f -c %a .)" != 0 ] || printf 'D\\0'
}
now=$(date +%s)`;

/** One script for any number of runs. A `final` look also lists what is fetched only at the end. */
export function snapshotScript(parts: RemotePart[], final: boolean): string {
  const looks = parts.map(({ dir, scheduler, jobId }) => {
    const pid = scheduler === 'none' ? (jobId ?? '') : '';
    return `look ${quote(dir)} ${quote(pid)} ${final}`;
  });
  return [LOOK, ...looks, 'true'].join('\n');
}

/** Leaves out the large results that are still being written: a copy of one would be out of date when it arrived. */
export function withoutUnsettled(snapshot: Snapshot): Snapshot {
  const settled = ([path, { size, modified }]: [string, RemoteFile]): boolean =>
    size < SMALL_FILE_BYTES || GROWING_FILES.includes(path) || snapshot.now - 1000 * modified > SETTLING_MS;
  return { ...snapshot, files: new Map([...snapshot.files].filter(settled)) };
}

/** The host chooses these names, so any that leads out of the run folder or onto Slipway's own files is dropped. */
function mayMirror(path: string): boolean {
  const expected = /^(plan(\.\d+)?\.json$|crash\.log$|(results|checkpoints|work)\/)/.test(path);
  return (expected || GROWING_FILES.includes(path)) && isConfined(path, 'linux') && !path.endsWith(PARTIAL_SUFFIX);
}

export function parseSnapshots(text: string): Snapshot[] {
  const snapshots: Snapshot[] = [];
  for (const entry of text.split('\0')) {
    const current = snapshots.at(-1);
    const file = /^F (\d+) (\d+(?:\.\d+)?) (.+)$/s.exec(entry);
    const status = /^S ([^:]+):(.*)$/s.exec(entry);
    if (/^R \d+$/.test(entry)) {
      const now = Number(entry.slice(2)) * 1000;
      snapshots.push({
        exists: false,
        offline: false,
        now,
        alive: false,
        diskFull: false,
        status: [],
        files: new Map(),
      });
    } else if (!current) continue;
    else if (entry === 'E') current.exists = true;
    else if (entry === 'O') current.offline = true;
    else if (entry === 'A') current.alive = true;
    else if (entry === 'D') current.diskFull = true;
    else if (status) current.status.push([status[1], status[2]]);
    else if (file && mayMirror(file[3]) && !current.files.has(file[3])) {
      current.files.set(file[3], { size: +file[1], modified: +file[2] });
    }
  }
  return snapshots;
}
