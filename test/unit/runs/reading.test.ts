import { writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLogPage, searchLog } from '../../../main/runs/log';
import { pace } from '../../../main/runs/monitor';
import { parseSnapshots } from '../../../main/runs/snapshot';
import { scratchFolder } from '../../support/cli';

const { signal } = new AbortController();

test('no name from a host leads out of the run folder, or onto its record or scripts', () => {
  const part = fc.constantFrom('..', '.', '', 'results', 'work', 'run.json', 'run.sh', 'a\nb', 'stdout.log', 'x');
  const property = fc.property(fc.array(part, { minLength: 1, maxLength: 5 }), (parts) => {
    const [{ files }] = parseSnapshots(`R 1\0E\0F 1 2.5 ${parts.join('/')}\0`);
    for (const name of files.keys()) {
      const inside = ['results', 'work'].some((folder) =>
        resolve('/run', name).startsWith(resolve('/run', folder) + sep),
      );
      expect(inside || name === 'stdout.log').toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect([...parseSnapshots('R 1\0F 1 2.5 results/a\nb\0')[0].files]).toEqual([
    ['results/a\nb', { size: 1, modified: 2.5 }],
  ]);
});

test('a page of a log holds whole lines at their offsets, from wherever it is asked', async () => {
  const path = join(scratchFolder(), 'log');
  const text = Array.from({ length: 300 }, (_, i) => `é line ${i}${i % 2 ? '\r' : ''}\n`).join('') + 'unfinished';
  const bytes = Buffer.from(text);
  writeFileSync(path, bytes);
  for (let offset = -400; offset < bytes.length - 100; offset += 37) {
    const { lines } = await readLogPage(path, offset, 200);
    expect(lines.length).toBeGreaterThan(0);
    for (const line of lines) {
      expect(line.offset === 0 || bytes[line.offset - 1] === 10).toBe(true);
      expect(line.text).toBe(bytes.toString('utf8', line.offset).split(/\r?\n/)[0]);
    }
  }
});

test('a search finds text across the blocks that it reads, in both directions', async () => {
  const path = join(scratchFolder(), 'log');
  const at = 4 * 1024 ** 2 - 3;
  writeFileSync(path, `${'.'.repeat(at)}NaN (é)${'.'.repeat(at)}nan (é)`);
  const find = (from: number, backward: boolean) => searchLog(path, { text: 'nan (é)', from, backward }, signal);
  const second = 2 * at + 8;
  expect([await find(0, false), await find(at + 1, false), await find(second + 1, false)]).toEqual([
    at,
    second,
    undefined,
  ]);
  expect([await find(second + 8, true), await find(second, true), await find(at, true)]).toEqual([
    second,
    at,
    undefined,
  ]);
});

test('queries back off to 30 s, and are never less than a second apart', () => {
  expect([0, 20_000, 3_600_000].map((quiet) => pace(quiet, true).slurmMs)).toEqual([1000, 10_000, 30_000]);
});
