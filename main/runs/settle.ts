import { hasCode } from '../support/errors';
import { type RunRecord, isFinished } from './record';
import { updateRecord } from './store';

/** Stores what was observed of `seen`, unless the run has moved on since. */
export async function applyChanges(dir: string, seen: RunRecord, changes: Partial<RunRecord>): Promise<RunRecord> {
  const next = { ...seen, ...changes };
  if (JSON.stringify(next) === JSON.stringify(seen)) return seen;
  const stage = ({ attempt, launcher, cancelRequested, remote }: RunRecord): string =>
    JSON.stringify([attempt, launcher, cancelRequested, remote?.jobId]);
  try {
    return await updateRecord(dir, (now) =>
      isFinished(now.state) || stage(now) !== stage(seen) ? undefined : changes,
    );
  } catch (error) {
    // On a full or read-only disk the truth is still shown, and is worked out again next time.
    if (hasCode(error, 'ENOSPC', 'EDQUOT', 'EROFS', 'EACCES')) return next;
    throw error;
  }
}
