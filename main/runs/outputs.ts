import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { sizeOf } from '../support/files';

export async function listOutputs(dir: string): Promise<{ path: string; size: number }[]> {
  const paths = await glob('{results,checkpoints,work}/**', { cwd: dir, followSymbolicLinks: false });
  return Promise.all(paths.sort().map(async (path) => ({ path, size: await sizeOf(join(dir, path)) })));
}
