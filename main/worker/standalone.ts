import { mkdir } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SWEEP_PREFIX, settingsAt } from '../jobs/sweep';
import { SUMMARY_FILE, pointName } from '../runs/folder';
import { UserError, describeError } from '../support/errors';
import { writeAtomic } from '../support/files';
import { mapFiles, workloadSettings, writesCheckpoints } from '../workloads/settings';
import { createContext } from './context';
import { runWorkload, thisRank } from './workloads';

/**
 * A workload that no run record follows: in a script that was printed, or at one point of a sweep. Its settings are
 * JSON, with paths from the current folder. Each point has folders of its own in `results/` and `checkpoints/`,
 * and its events and plan lie among its results.
 */
export async function workAlone(dir: string, template: string): Promise<void> {
  const { SLIPWAY_SWEEP_INDEX: index, SLIPWAY_RESUME, SLURM_RESTART_COUNT } = process.env;
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith(SWEEP_PREFIX));
  const point = Object.fromEntries(variables.map(([name, value = '']) => [name.slice(SWEEP_PREFIX.length), value]));
  const [results, checkpoints] = ['results', 'checkpoints'].map((name) =>
    resolve(dir, name, index ? pointName(index) : ''),
  );
  const resume = SLIPWAY_RESUME === '1' || Number(SLURM_RESTART_COUNT) > 0;

  const written = workloadSettings.parse(settingsAt(JSON.parse(template), point));
  const settings = mapFiles(written, (path, role) =>
    role === 'input' ? resolve(path) : resolve(results, basename(path)),
  );
  await Promise.all([results, checkpoints].map((folder) => mkdir(folder, { recursive: true })));
  const stop = new AbortController();
  if (writesCheckpoints(settings.kind)) {
    process.on('SIGTERM', () => stop.abort(new UserError('Stopped. SLIPWAY_RESUME=1 goes on from the checkpoint.')));
  }
  const place = thisRank();
  const log = (line: string): void => void (place.rank === 0 && console.log(index ? `point ${index}: ${line}` : line));
  if (index) log(JSON.stringify(point));
  const given = { ...place, resume, signal: stop.signal, pause: () => nextTurn() };
  const { context, append, flush } = createContext({ records: results, results, checkpoints }, 1, given);
  const summary = await runWorkload(settings, { ...context, log })
    .finally(flush)
    .catch((error: unknown) => {
      append({ type: 'failed', reason: describeError(error), stopped: stop.signal.aborted });
      throw error;
    });
  if (place.rank > 0) return;
  await writeAtomic(
    resolve(results, SUMMARY_FILE),
    `${JSON.stringify({ format: 1, settings: written, ...summary }, undefined, 2)}\n`,
  );
  log(`The results are in ${results}.`);
}
