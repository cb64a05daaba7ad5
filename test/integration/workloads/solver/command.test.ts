import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { encodeSafetensors } from '../../../../main/formats/safetensors';
import { run } from '../../../../main/workloads/solver/run';
import { settings } from '../../../../main/workloads/solver/settings';
import type { WorkloadContext } from '../../../../main/workloads/workload';
import { writeAtomic } from '../../../../main/support/files';
import { encodeAs, encodeNpy, encodeNpz, readArray } from '../../../support/arrays';
import { scratchFolder, slipway } from '../../../support/cli';
import {
  blockArrays,
  blocksOf,
  type Dense,
  denseInverse,
  denseSolve,
  matrixMarket,
  randomSystem,
  relativeError,
} from '../../../support/solver';

const A = randomSystem(7, 3, 1);
const B = A.map((_, row) => [Math.sin(row), row]);
const X = denseSolve(A, B).x.flat();
const RHS = { shape: [7, 3, 2], values: Float64Array.from(B.flat()) };
const table = await encodeAs('b.mtx', RHS, 2);
const DATA = process.env.SLIPWAY_TEST_DATA;

const times = (a: Dense, scale: number) => a.map((row) => row.map((entry) => entry * scale));
const scaledFile = (a: Dense, scale: number) => ({ 'A.mtx': matrixMarket(times(a, scale)) });

function folderWith(files: Record<string, string | Uint8Array>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Runs the workload in this process, on the first of `files`. */
async function solve(files: Record<string, string | Uint8Array>, options: Record<string, unknown> = {}) {
  const folder = folderWith(files);
  const inputs = Object.entries({ matrix: Object.keys(files)[0], rhs: options.rhs, lower: options.lower });
  const paths = Object.fromEntries(inputs.map(([key, name]) => [key, name && join(folder, String(name))]));
  const nothing = async () => {};
  const log: string[] = [];
  const context = {
    ...{
      rank: 0,
      size: 1,
      signal: new AbortController().signal,
      pause: nothing,
      progress: nothing,
      log: (line) => log.push(line),
      savePlan: nothing,
    },
    saveResult: (name, content) => writeAtomic(join(folder, name), content),
  } as Partial<WorkloadContext> as WorkloadContext;
  const summary = await run(
    settings.parse({ kind: 'solve', device: 'cpu', out: 'x.npy', ...options, ...paths }),
    context,
  );
  return { ...(summary as any), folder, log: log.join('\n'), x: await readArray(join(folder, 'x.npy')) };
}

describe('a solve', { timeout: 60_000 }, () => {
  const blocks = blockArrays([A], 3);
  const tensors = Object.entries({ ...blocks, rhs: RHS }).map(
    ([name, { shape, values }]) => [name, { dtype: 'F64', shape, data: values }] as const,
  );

  it.for([
    [{ 'A.npz': encodeNpz({ ...blocks, rhs: RHS }) }, {}],
    [{ 'A.safetensors': encodeSafetensors(tensors) }, { partitions: 3 }],
    [
      { 'D.npy': encodeNpy(blocks.diagonal), 'L.npy': encodeNpy(blocks.lower), 'b.npy': encodeNpy(RHS) },
      { lower: 'L.npy', rhs: 'b.npy' },
    ],
    [{ 'A.mtx.gz': gzipSync(matrixMarket(A, 'general')), 'b.mtx': table }, { rhs: 'b.mtx' }],
    [
      { 'A.npy': encodeNpy({ shape: [21, 21], values: Float64Array.from(A.flat()) }), 'b.mtx': table },
      { rhs: 'b.mtx', blockSize: 5 },
    ],
  ] as [Record<string, Uint8Array>, Record<string, unknown>][])(
    'gives one answer from every format (%#)',
    async ([files, options]) => {
      const { x, logDeterminant, backwardError } = await solve(files, options);
      expect(relativeError(x.values, X)).toBeLessThan(1e-13);
      expect(x.shape).toEqual(options.rhs === 'b.mtx' ? [21, 2] : [7, 3, 2]);
      expect(logDeterminant).toBeCloseTo(denseSolve(A, B).logDeterminant, 11);
      expect(backwardError).toBeLessThan(1e-15);
    },
  );

  it("answers and complains in the user's numbering after reordering", async () => {
    const order = A.map((_, row) => (row * 8 + 3) % 21);
    const shuffled = order.map((i) => order.map((j) => A[i][j]));
    const { x, reordered } = await solve({ 'A.mtx': matrixMarket(shuffled), 'b.mtx': table }, { rhs: 'b.mtx' });
    expect(reordered).toBe(true);
    expect(relativeError(x.values, denseSolve(shuffled, B).x.flat())).toBeLessThan(1e-13);
    shuffled[12][12] = -2;
    await expect(solve({ 'A.mtx': matrixMarket(shuffled) })).rejects.toThrow(
      /not positive definite: the pivot of row 13 /,
    );
  });

  it('solves thousands of right-hand sides in the memory of a few, and judges every one', async () => {
    const ones = A.map(() => [1]);
    const solveFor = (scales: number[], options = {}) => {
      const rhs = { shape: [21, scales.length], values: Float64Array.from(ones.flatMap(() => scales)) };
      return solve({ 'A.npz': encodeNpz({ ...blocks, rhs }) }, options);
    };
    const scales = Array.from({ length: 72_001 }, (_, column) => 1 + column / 1000);
    const [few, many] = [await solveFor(scales.slice(0, 24_500)), await solveFor(scales)];
    expect(many.peakBytes).toBeLessThan(few.peakBytes);
    const expected = denseSolve(A, ones).x.flatMap(([value]) => scales.map((scale) => value * scale));
    expect(relativeError(many.x.values, expected)).toBeLessThan(1e-13);
    await expect(solveFor(scales.with(5, 1e-60), { precision: 'float32' })).rejects.toThrow('backward error of 1.0e+0');
  });

  it('lists every status of a large batch, in partitions too', async () => {
    const small = randomSystem(3, 2, 1);
    const systems = Array.from({ length: 9001 }, (_, index) =>
      small.map((row) => row.map((entry) => entry * (index - 1))),
    );
    const { folder, x } = await solve({ 'A.npz': encodeNpz(blockArrays(systems, 2)) }, { partitions: 2 });
    const listed = JSON.parse(readFileSync(join(folder, 'solver/systems.json'), 'utf8')).systems;
    expect(listed.map(({ status }) => status === 'solved')).toEqual(systems.map((_, index) => index > 1));
    const unit = denseSolve(
      small,
      small.map(() => [1]),
    ).x.flat();
    const rescaled = x.values.subarray(12).map((value, at) => value * (1 + Math.floor(at / 6)));
    expect(
      relativeError(
        rescaled,
        systems.slice(2).flatMap(() => unit),
      ),
    ).toBeLessThan(1e-13);
  });

  it('refuses too wide a band, and names the setting that kept it wide', async () => {
    const order = 200_000;
    const lines = Array.from({ length: order }, (_, row) => `${row + 1} ${row + 1} 2`);
    const banner = `%%MatrixMarket matrix coordinate real symmetric\n${order} ${order} ${order + 1}`;
    const files = { 'A.mtx': [banner, ...lines, `${order} 1 1`].join('\n') };
    await expect(solve(files, { marginals: 'S.npy' })).rejects.toThrow(/too wide .* Marginals keep your order/);
    await expect(solve(files, { reorder: false })).rejects.toThrow(/too wide .* Allow reordering/);
    await expect(solve(files, { blockSize: order })).rejects.toThrow(/too wide .* Leave the block size out/);
  });

  it('gives marginals with zeros for the padding', async () => {
    const a = A.slice(0, 20).map((row) => row.slice(0, 20));
    const { folder } = await solve({ 'A.mtx': matrixMarket(a) }, { marginals: 'S.npy' });
    const padded = [...denseInverse(a).map((row) => [...row, 0]), Array(21).fill(0)];
    expect(relativeError((await readArray(join(folder, 'S.npy'))).values, blocksOf(padded, 3))).toBeLessThan(1e-13);
  });

  it('gives marginals that are symmetric to the bit', async () => {
    const { folder } = await solve({ 'A.mtx': matrixMarket(A) }, { marginals: 'S.npy', precision: 'float32' });
    const { values } = await readArray(join(folder, 'S.npy'));
    expect(values.map((_, at) => values[at - (at % 9) + (at % 3) * 3 + Math.floor((at % 9) / 3)])).toEqual(values);
  });

  it.for([{}, { partitions: 3 }, { precision: 'float32' }])(
    'keeps the padding out of the backward error and the condition, with %o',
    async (options) => {
      const a = A.slice(0, 20).map((row) => row.slice(0, 20));
      const [plain, small] = await Promise.all([1, 2 ** -60].map((scale) => solve(scaledFile(a, scale), options)));
      expect(small.blocks * small.blockSize).toBe(21);
      expect(small.conditionEstimate).toBe(plain.conditionEstimate);
      expect(small.backwardError).toBe(plain.backwardError);
    },
  );

  it('gives true figures at the ends of the range', async () => {
    const rhs = (value: number) => encodeNpy({ shape: [21], values: new Float64Array(21).fill(value) });
    const diagonal = A.map((row, i) => row.map((entry, j) => (i === j ? entry : 0)));
    const [plain, huge] = await Promise.all(
      [1, 2 ** 1000].map((scale) =>
        solve({ ...scaledFile(diagonal, scale), 'b.npy': rhs(1e7 * scale) }, { rhs: 'b.npy' }),
      ),
    );
    expect(huge.backwardError / plain.backwardError).toBeCloseTo(1, 5);
    const graded = A.map((row, i) => row.map((entry, j) => entry * 1e10 ** (i + j - 20)));
    expect((await solve({ 'A.mtx': matrixMarket(graded) })).conditionEstimate).toBe(Number.MAX_VALUE);
    const vanishing = solve({ ...scaledFile(A, 1e300), 'b.npy': rhs(1e-300) }, { rhs: 'b.npy' });
    await expect(vanishing).rejects.toThrow('Its solution may underflow');
  });

  it('names the systems of a batch whose values are out of range, and solves the others', async () => {
    const systems = [1e50, 1, 1e-50, 2e38].map((scale) =>
      times(
        [
          [2, 1],
          [1, 1],
        ],
        scale / 2,
      ),
    );
    const result = await solve({ 'A.npz': encodeNpz(blockArrays(systems, 2)) }, { precision: 'float32' });
    const verdicts = result.systems.map(({ status, message }: any) => message?.match(/too \w+/)?.[0] ?? status);
    expect(verdicts.slice(0, 3)).toEqual(['too large', 'solved', 'too small']);
    // Only some processors flush the last one's reciprocal.
    expect(['too large', 'solved']).toContain(verdicts[3]);
    await expect(solve(scaledFile(A, 1e-310))).rejects.toThrow('too small for float64');
  });

  it('fails for a singular matrix and for too little precision, but not for mere scaling', async () => {
    const nearly = (gap: number) => ({
      'A.mtx': matrixMarket([
        [1, 1],
        [1, 1 + gap],
      ]),
    });
    await expect(solve(nearly(2 ** -52))).rejects.toThrow('is singular to float64');
    await expect(solve(nearly(1e-10), { precision: 'float32' })).rejects.toThrow(/float32.*Use float64/);
    expect((await solve(nearly(1e-10))).conditionEstimate / 4e10).toBeCloseTo(1, 3);
    expect(
      (
        await solve({
          'A.mtx': matrixMarket([
            [1, 0],
            [0, 2 ** -100],
          ]),
        })
      ).x.values,
    ).toEqual(Float64Array.of(1, 2 ** 100));
  });

  it('warns of few digits for a bad condition, but not for mere scaling', async () => {
    const scaled = A.map((row, i) => row.map((entry, j) => entry * 8 ** (i + j)));
    const { log, conditionEstimate } = await solve({ 'A.mtx': matrixMarket(scaled) });
    expect(conditionEstimate).toBeGreaterThan(1e30);
    expect(log).not.toContain('Warning');
    const ill = await solve({ 'A.mtx': matrixMarket(randomSystem(3, 3, 1, 1e5)) }, { precision: 'float32' });
    expect(ill.log).toContain('fewer than 3 correct digits');
  });

  it('gives no log-determinant that underflow has spoilt', async () => {
    await expect(solve(scaledFile(A, 1e-36), { precision: 'float32' })).rejects.toThrow('too small for float32');
    const { logDeterminant } = await solve(scaledFile(A, 1e-28), { precision: 'float32' });
    expect(logDeterminant).toBeCloseTo(denseSolve(A, B).logDeterminant + 21 * Math.log(1e-28), 4);
  });

  it('refuses more right-hand sides than an output or a process can hold, before it reads them', async () => {
    const files = {
      'A.mtx': matrixMarket(A),
      'b.mtx': '%%MatrixMarket matrix coordinate real general\n21 900000000 0\n',
    };
    await expect(solve(files, { rhs: 'b.mtx', out: 'x.npz' })).rejects.toThrow('x.npz would hold 141 GiB');
    await expect(solve(files, { rhs: 'b.mtx' })).rejects.toThrow('has 18,900,000,000 values for one process');
  });

  it('says when it solves for ones, and which arrays it passed over', async () => {
    const { log } = await solve({ 'A.npz': encodeNpz({ ...blocks, b: RHS }) });
    expect(log).toMatch(/right-hand side is all ones.*no array named "rhs". Not read: b\./s);
  });

  it("judges a whole float32 matrix's symmetry in float32", async () => {
    const data = Float32Array.from(A.flat());
    data[1] *= 1 + 2 ** -22;
    const file = encodeSafetensors([['A', { dtype: 'F32', shape: [21, 21], data }]]);
    const { x } = await solve({ 'A.safetensors': file, 'b.mtx': table }, { rhs: 'b.mtx' });
    expect(relativeError(x.values, X)).toBeLessThan(1e-5);
  });

  const changed = (name: 'diagonal' | 'lower', at: number, value: number) => ({
    'A.npz': encodeNpz({ ...blocks, [name]: { ...blocks[name], values: blocks[name].values.with(at, value) } }),
  });
  it.for([
    [changed('diagonal', 19, 7), /is not symmetric: \[2, 1, 0\] is .*, but \[2, 0, 1\] is 7/],
    [changed('diagonal', 31, -1), /not positive definite: the pivot of row 11 .*block 4 of 7, its row 2/],
    [changed('lower', 10, NaN), /"lower" in .* has NaN at \[1, 0, 1\]/],
    [{ 'A.npz': encodeNpz({ ...blocks, lower: blocks.diagonal }) }, /has shape \(7, 3, 3\), but .* need \(6, 3, 3\)/],
    [{ 'A.npz': encodeNpz({ ...blocks, rhs: blocks.lower }) }, /does not match the matrix.* \(7, 3\) or \(21,\)/],
    [
      { 'A.npz': encodeNpz({ diagonal: blocks.diagonal, upper: blocks.lower }) },
      /no array named "lower". It holds: diagonal, upper/,
    ],
    [
      { 'A.npz': encodeNpz({ ...blocks, upper: blocks.lower }) },
      /not symmetric: \[0, 0, 1\] of "lower" .*, but \[0, 1, 0\] of "upper"/,
    ],
    [
      { 'A.npz': encodeNpz({ ...blocks, upper: blocks.diagonal }) },
      /"upper" .* has shape \(7, 3, 3\), but .* \(6, 3, 3\)/,
    ],
    [{ 'A.npz': encodeNpz({ format: RHS, data: RHS }) }, /Write it with scipy.io.mmwrite/],
    [{ 'A.mtx': matrixMarket(B, 'general') }, /is 21 × 2. Give a square matrix/],
    [
      { 'A.mtx': '%%MatrixMarket matrix coordinate real symmetric\n900000000 900000000 1\n1 1 1\n' },
      /row 2 of 900000000 has no diagonal entry/,
    ],
  ] as [Record<string, Uint8Array>, RegExp][])('explains bad input (%#)', async ([files, message]) => {
    await expect(solve(files)).rejects.toThrow(message);
  });

  it.skipIf(!DATA)(
    'solves each positive definite matrix of SLIPWAY_TEST_DATA, in blocks no larger than known',
    async () => {
      const rows = readFileSync(`${DATA}/matrices/SOURCES.tsv`, 'utf8').trim().split('\n').slice(1);
      for (const [name, , , , , definite, , , , smallest] of rows.map((row) => row.split('\t'))) {
        const attempt = solve({ [name.replace('format/', '')]: readFileSync(`${DATA}/matrices/${name}`) });
        if (definite !== 'yes') await expect(attempt, name).rejects.toThrow(/not symmetric|complex/);
        else
          expect(await attempt, name).toSatisfy(
            ({ backwardError, blockSize }) => backwardError < 1e-14 && blockSize <= Number(smallest),
          );
      }
    },
  );
});

describe('the command', { timeout: 120_000 }, () => {
  it('gives a status for each system of a batch, and fails if one did', async () => {
    const bad = A.map((row) => row.map((entry) => -entry));
    const cwd = folderWith({ 'A.npz': encodeNpz(blockArrays([A, bad], 3)) });
    const { status, stderr, json } = await slipway(['solve', 'A.npz', '--out', 'x.npz', '--json'], { cwd });
    expect([status, json().systems.map((system) => system.status)]).toEqual([1, ['solved', 'not-positive-definite']]);
    expect(stderr).toContain('System 2 of 2 in A.npz is not');
    const { shape, values } = await readArray(join(cwd, 'x.npz'));
    expect([shape, values.findIndex(Number.isNaN)]).toEqual([[2, 7, 3], 21]);
  });

  it('benchmarks', async () => {
    const { json } = await slipway([
      'bench',
      'solver',
      '--blocks',
      '50',
      '--block-size',
      '4',
      '--hierarchy',
      '6',
      '--json',
    ]);
    expect(json()).toSatisfy(
      ({ factorMs, solveMs, backwardError }) => factorMs > 0 && solveMs > 0 && backwardError < 1e-15,
    );
  });
});
