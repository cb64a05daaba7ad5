// The whole command, from file to file, and the rate at which Matrix Market is read.
// Arguments: [BLOCKSxSIZE …].
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ArrayReader } from '../../main/formats/array-reader';
import { locate } from '../../main/support/locations';
import { dominantBlocks } from '../../main/workloads/solver/benchmark';
import { encodeNpz } from '../support/arrays';

const folder = mkdtempSync(join(tmpdir(), 'slipway-bench-'));

function writeFiles(blocks: number, size: number): string[] {
  const { diagonal, lower } = dominantBlocks({ systems: 1, blocks, size });
  const [mtx, npz] = ['A.mtx', 'A.npz'].map((name) => join(folder, name));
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

console.log(
  '| N × n | File | MB | Parsing (MB/s) | Read (ms) | Factor and solve (ms) | Whole command (ms) |\n|---|---|---|---|---|---|---|',
);
try {
  for (const sizes of process.argv.length > 2 ? process.argv.slice(2) : ['6554x4', '65536x4', '205x32', '2048x32']) {
    const [blocks, size] = sizes.split('x').map(Number);
    for (const path of writeFiles(blocks, size)) {
      const megabytes = statSync(path).size / 1e6;
      const reader = new ArrayReader();
      let start = performance.now();
      const parsed = 'matrix' in (await reader.open(path));
      const rate = parsed ? Math.round((1000 * megabytes) / (performance.now() - start)) : '';
      await reader.close();
      const command = [
        'solve',
        path,
        '--out',
        join(folder, `x-${sizes}${parsed ? '.mtx' : '.npy'}`),
        '--workspace',
        folder,
        '--json',
      ];
      start = performance.now();
      const output = execFileSync(process.execPath, [locate('root', 'bin', 'slipway.js'), ...command], {
        stdio: 'pipe',
      });
      const whole = performance.now() - start;
      const { readMs, factorMs, solveMs } = JSON.parse(output.toString());
      const cells = [
        `${blocks} × ${size}`,
        path.slice(-4),
        megabytes.toFixed(1),
        rate,
        ...[readMs, factorMs + solveMs, whole].map(Math.round),
      ];
      console.log(`| ${cells.join(' | ')} |`);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
