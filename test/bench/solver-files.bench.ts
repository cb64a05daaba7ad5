// The whole command from file to file, beside SciPy; and then what each of several MPI ranks holds.
// Arguments: [BLOCKSxSIZE …]. The ranks solve the last of them.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { median } from '../../main/compute/milliseconds';
import { ArrayReader } from '../../main/formats/array-reader';
import { LONE_READER } from '../../main/formats/readers';
import { locate } from '../../main/support/locations';
import { dominantBlocks } from '../../main/workloads/solver/benchmark';
import type { SolveSummary } from '../../main/workloads/solver/report';
import { encodeNpz, readArray } from '../support/arrays';
import { relativeError } from '../support/solver';
import { openFilePeer } from './solver-peers';

const SIZES = ['50x4', '65536x4', '10007x13', '2048x32', '1000003x3', '20480x32'];
const REPEATS = 5;
const folder = mkdtempSync(join(tmpdir(), 'slipway-bench-'));

function writeFiles(blocks: number, size: number): string[] {
  const { diagonal, lower } = dominantBlocks({ systems: 1, blocks, size });
  const [mtx, npz] = ['A.mtx', 'A.npz'].map((name) => join(folder, name));
  for (const array of [diagonal, lower]) array.shape = array.shape.slice(1);
  writeFileSync(npz, encodeNpz({ diagonal, lower }));
  const entries = (blocks * size * (size + 1)) / 2 + lower.values.length;
  writeFileSync(mtx, `%%MatrixMarket matrix coordinate real symmetric\n${blocks * size} ${blocks * size} ${entries}\n`);
  let lines: string[] = [];
  for (let row = 0; row < blocks * size; row++) {
    const corner = row - (row % size);
    for (let column = Math.max(0, corner - size); column <= row; column++) {
      const value =
        column < corner
          ? lower.values[(row - size) * size + (column % size)]
          : diagonal.values[row * size + (column % size)];
      lines.push(`${row + 1} ${column + 1} ${value.toExponential(16)}\n`);
    }
    if (lines.length < 50_000 && row + 1 < blocks * size) continue;
    appendFileSync(mtx, lines.join(''));
    lines = [];
  }
  return [mtx, npz];
}

function solve(path: string, out: string, ...options: string[]): SolveSummary {
  const command = ['solve', path, '--out', out, '--workspace', folder, '--json', ...options];
  const output = execFileSync(process.execPath, [locate('root', 'bin', 'slipway.js'), ...command], { stdio: 'pipe' });
  return JSON.parse(output.toString());
}

async function milliseconds(work: () => unknown): Promise<number> {
  const times = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

async function parse(path: string): Promise<void> {
  const reader = new ArrayReader({ readers: LONE_READER, threads: availableParallelism() });
  await reader.open(path).finally(() => reader.close());
}

const row = (...cells: unknown[]) => console.log(`| ${cells.join(' | ')} |`);
const head = (...cells: string[]) => [cells, cells.map(() => '---')].forEach((line) => row(...line));

const peer = openFilePeer();
try {
  let files: string[] = [];
  head('N × n', 'File', 'MB', 'Parsing (MB/s)', 'Slipway (s)', 'SciPy (s)', 'Difference of the answers');
  for (const sizes of process.argv.length > 2 ? process.argv.slice(2) : SIZES) {
    const [blocks, size] = sizes.split('x').map(Number);
    for (const path of (files = writeFiles(blocks, size))) {
      const [text, megabytes] = [extname(path) === '.mtx', statSync(path).size / 1e6];
      const [ours, theirs] = ['x', 'peer'].map((name) => join(folder, `${name}.${text ? 'mtx' : 'npy'}`));
      const rate = text ? Math.round((1000 * megabytes) / (await milliseconds(() => parse(path)))) : '';
      const seconds = async (work: () => unknown) => ((await milliseconds(work)) / 1000).toFixed(2);
      const times = [await seconds(() => solve(path, ours)), peer && (await seconds(() => peer(path, theirs)))];
      const difference = peer && relativeError((await readArray(ours)).values, (await readArray(theirs)).values);
      row(`${blocks} × ${size}`, extname(path), megabytes.toFixed(1), rate, ...times, difference?.toExponential(0));
    }
  }
  console.log('\nThe most resident memory of any rank, in MiB:\n');
  const ranks = [1, 2, 4, 8];
  head('File', ...ranks.map(String));
  for (const path of files) {
    const summaries = ranks.map((count) => solve(path, join(folder, 'x.npy'), '--processes', `${count}`));
    row(extname(path), ...summaries.map(({ residentBytes }) => Math.round(residentBytes / 2 ** 20)));
  }
} finally {
  rmSync(folder, { recursive: true });
}
