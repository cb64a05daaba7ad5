import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRevision, readText, writeRevision } from '../../../main/support/files';
import { scratchFolder } from '../../support/cli';

test('a file that changed on disk, or that was taken for new, is not overwritten', async () => {
  const file = join(scratchFolder(), 'folder', 'a.txt');
  const first = await writeRevision(file, 'one');
  await expect(writeRevision(file, 'two')).rejects.toThrow('already exists');
  writeFileSync(file, 'theirs');
  await expect(writeRevision(file, 'two', first)).rejects.toThrow('changed on disk');
  expect(readFileSync(file, 'utf8')).toBe('theirs');
  await writeRevision(file, 'two', (await readRevision(file)).revision);
  expect(readFileSync(file, 'utf8')).toBe('two');
});

test('text loses its byte-order mark, and is refused past its limit', async () => {
  const file = join(scratchFolder(), 'a.txt');
  writeFileSync(file, '\uFEFFtext');
  expect(await readText(file)).toBe('text');
  await expect(readText(file, 4)).rejects.toThrow('holds 7 B; the limit is 4 B');
});
