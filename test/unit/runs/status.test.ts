import { execFileSync } from 'node:child_process';
import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseStatus, readStatus } from '../../../main/runs/status';
import { scratchFolder } from '../../support/cli';

test('a run that ends while its status is read is seen with its summary', async () => {
  const dir = scratchFolder();
  await mkdir(join(dir, 'status'));
  // A named pipe holds the reader between listing the folder and reading the supervisor's file.
  execFileSync('mkfifo', [join(dir, 'status/1')]);
  const status = readStatus(dir, 1);
  const supervisor = await open(join(dir, 'status/1'), 'w');
  await writeFile(join(dir, 'status/1.rank0'), 'summary 2 {"losses":[1]}\n');
  await supervisor.write('started 1\nexited 3 0\n');
  await supervisor.close();
  expect(await status).toMatchObject({ tasks: [{ exitCode: 0 }], summary: { losses: [1] } });
});

test.each([
  ['timeout', 'signal'],
  ['signal', 'timeout'],
])('ranks that were interrupted by %s and %s met the time limit', (...causes) => {
  const lines = causes.map((cause, rank): [string, string] => [`1.rank${rank}`, `interrupted 1 ${cause}`]);
  expect(parseStatus(lines, 1).interrupted).toBe('timeout');
});
