import { constants } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { UserError, describeError } from '../support/errors';
import { whenReleased } from '../support/files';
import { below } from './folder';

/** Copies results to the paths that the user named. Each is replaced whole or not at all. */
export async function deliver(dir: string, deliveries: Record<string, string> = {}): Promise<void> {
  for (const [name, target] of Object.entries(deliveries)) {
    const [source, partial] = [below(dir, `results/${name}`), `${target}.${process.pid}.part`];
    try {
      await mkdir(dirname(target), { recursive: true });
      await copyFile(source, partial, constants.COPYFILE_FICLONE);
      await whenReleased(() => rename(partial, target));
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      throw new UserError(`${target} could not be written (${describeError(error)}). The result is in ${source}.`);
    }
  }
}
