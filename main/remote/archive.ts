import { constants, copyFile, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type WriteEntry, create } from 'tar';
import { sizeOf } from '../support/files';
import type { Host } from './host';
import { isProgram, upload } from './upload';

/**
 * Sends files, given as their name in the archive and their path here, as one gzipped tar file. The same files give
 * the same bytes, so an upload that was cut can go on.
 */
export async function uploadArchive(
  host: Host,
  files: Map<string, string>,
  to: string,
  onSent: (bytes: number, total: number) => void,
): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'slipway-archive-'));
  try {
    const [tree, file] = [join(scratch, 'tree'), join(scratch, 'files.tgz')];
    const programs = new Set<string>();
    for (const [name, path] of files) {
      await mkdir(dirname(join(tree, name)), { recursive: true });
      await copyFile(path, join(tree, name), constants.COPYFILE_FICLONE);
      if (await isProgram(path)) programs.add(`./${name}`);
    }
    // tar reads a name that begins with @ as another archive.
    const names = [...files.keys()].map((name) => `./${name}`);
    const onWriteEntry = ({ path, stat }: WriteEntry): void => {
      if (stat && programs.has(path)) stat.mode |= 0o100;
    };
    await create({ file, cwd: tree, gzip: { level: 1 }, portable: true, noMtime: true, onWriteEntry }, names);
    const size = await sizeOf(file);
    await upload(host, file, to, (sent) => onSent(sent, size));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
