import { constants } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { UserError, describeError } from '../support/errors';
import { replaceFile } from '../support/files';
import { below } from './folder';

/** Copies results to the paths that the user named. Each is replaced whole or not at all. */
export async function deliver(dir: string, deliveries: Record<string, string> = {}): Promise<void> {
  for (const [name, target] of Object.entries(deliveries)) {
    const source = below(dir, `results/${name}`);
    try {
      await replaceFile(target, (partial) => copyFile(source, partial, constants.COPYFILE_FICLONE));
    } catch (error) {
      throw new UserError(`${target} could not be written (${describeError(error)}). The result is in ${source}.`);
    }
  }
}
