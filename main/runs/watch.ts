import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Caller, Host } from '../remote/host';
import { listHostAliases } from '../remote/host-list';
import { LoginError } from '../remote/transport';
import { runLister } from './list';
import { refreshRun } from './monitor';
import { type Progress, type Run, isFinished } from './record';
import { fetching, notices } from './view';

const LIST_EVERY_MS = 500;

function unfinishedRemote(runs: Run[]): { dir: string; host: string }[] {
  return runs.flatMap(({ dir, state, remote }) => (remote && !isFinished(state) ? [{ dir, host: remote.host }] : []));
}

/** Asks each host once. One that cannot be reached leaves a notice on its runs. */
export async function refreshAll(runs: Run[], caller: Caller, report?: (progress: Progress) => void): Promise<void> {
  const timer = setInterval(() => {
    const [first] = fetching.values();
    if (first) report?.(first);
  }, LIST_EVERY_MS);
  await Promise.allSettled(unfinishedRemote(runs).map(({ dir, host }) => refreshRun(dir, host, caller, 'now')));
  clearInterval(timer);
}

/** Keeps a workspace's runs up to date until the caller gives up, and reports the list whenever it changes. */
export async function watchRuns(workspace: string, caller: Caller, report: (runs: Run[]) => void): Promise<never> {
  const list = runLister(workspace);
  const busy = new Set<string>();
  // A workspace may come from anyone, so it can make Slipway log in only to hosts that the user has configured.
  const mayLogIn = new Set(await listHostAliases(caller.sshConfig).catch(() => []));
  for (let reported: Run[] | undefined; ; await sleep(LIST_EVERY_MS, undefined, { signal: caller.signal })) {
    const runs = await list();
    if (!isDeepStrictEqual(runs, reported)) report(runs);
    reported = runs;
    for (const { dir, host } of unfinishedRemote(runs).filter(({ dir }) => !busy.has(dir))) {
      if (!mayLogIn.has(host) && !new Host(host, caller).connected) {
        if (!notices.has(dir)) notices.set(dir, `Not connected to ${host}. Refresh to log in.`);
        continue;
      }
      busy.add(dir);
      void refreshRun(dir, host, caller, 'paced')
        .catch((error: unknown) => error instanceof LoginError && mayLogIn.delete(host))
        .finally(() => busy.delete(dir));
    }
  }
}
