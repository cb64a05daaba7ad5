import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { encodeSafetensors } from '../../../../main/formats/safetensors';
import { bundle } from '../../../../scripts/bundle';
import { encodeAs, encodeFortran, encodeNpy, encodeNpz, readArray } from '../../../support/arrays';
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
  seeded,
} from '../../../support/solver';

const RANKS = [2, 5];
const PROGRAM = resolve('out/solver-rank');
const random = seeded(3);
const array = (shape: number[], values: number[]) => ({ shape, values: Float64Array.from(values) });
const table = (a: Dense) => array([a.length, a[0].length], a.flat());
const sidesOf = (a: Dense, columns: number) => a.map(() => Array.from({ length: columns }, random));

const [A, OTHER] = [randomSystem(11, 3, 1), randomSystem(11, 3, 2)];
const RAGGED = A.slice(0, 31).map((row) => row.slice(0, 31));
const ORDER = RAGGED.map((_, row) => (row * 12 + 5) % 31);
const SHUFFLED = ORDER.map((i) => ORDER.map((j) => RAGGED[i][j]));
const SCALED = A.map((row, i) => row.map((entry, j) => entry * 4 ** (i + j)));
const [B, SHORT_B] = [sidesOf(A, 2), sidesOf(RAGGED, 3)];
/** More than two ranks solve for at once, and an odd number. */
const MANY_B = sidesOf(RAGGED, 35_001);
const BLOCKS = { ...blockArrays([A], 3), rhs: array([11, 3, 2], B.flat()) };
const BATCH = { ...blockArrays([A, OTHER, A], 3), rhs: array([3, 33, 2], [B, B, B].flat(2)) };
const UPPER = array(
  BLOCKS.lower.shape,
  [...BLOCKS.lower.values].map((_, at, lower) => lower[at - (at % 9) + (at % 3) * 3 + Math.floor((at % 9) / 3)]),
);
const each = (arrays: object, encode) => Object.entries(arrays).map(([name, value]) => [`${name}.npy`, encode(value)]);
const ones = (a: Dense) => a.map(() => [1]);

/** The dense solve pivots by size, so it is given the matrix with ones on its diagonal. */
function scaledSolve(a: Dense, b: Dense) {
  const scaleRows = (rows: Dense) => rows.map((row, i) => row.map((entry) => entry / Math.sqrt(a[i][i])));
  const unit = scaleRows(a).map((row) => row.map((entry, j) => entry / Math.sqrt(a[j][j])));
  return scaleRows(denseSolve(unit, scaleRows(b)).x);
}

/** Comments between the lines spread a small matrix over many pieces, and so over all ranks. */
const spread = (text: string) => text.replaceAll('\n', `\n%${' '.repeat(12_000)}\n`);
const byColumns = (a: Dense) => a.flatMap((_, j) => a.slice(j).map((row) => row[j]));

type Case = [name: string, files: Record<string, unknown>, settings: object, systems: Dense[], sides: Dense];
const CASES: Case[] = [
  ['.npz', { 'A.npz': encodeNpz({ ...BLOCKS, upper: UPPER }) }, { marginals: 'S.npy' }, [A], B],
  ['a compressed batch', { 'A.npz': zipSync(Object.fromEntries(each(BATCH, encodeNpy))) }, {}, [A, OTHER, A], B],
  [
    'a batch in Fortran order',
    Object.fromEntries(each(BATCH, encodeFortran)),
    { lower: 'lower.npy', rhs: 'rhs.npy', out: 'x.mtx', marginals: 'S.safetensors' },
    [A, OTHER, A],
    B,
  ],
  [
    'safetensors',
    {
      'A.safetensors': encodeSafetensors(
        Object.entries(BATCH).map(([name, { shape, values }]) => [name, { dtype: 'F64', shape, data: values }]),
      ),
    },
    { out: 'x.npz' },
    [A, OTHER, A],
    B,
  ],
  [
    'Matrix Market with a padded block',
    { 'A.mtx': spread(matrixMarket(RAGGED)), 'b.mtx': spread(matrixMarket(SHORT_B, 'general')) },
    { rhs: 'b.mtx', out: 'x.mtx.gz', marginals: 'S.npy' },
    [RAGGED],
    SHORT_B,
  ],
  [
    'a gzipped general matrix that is reordered',
    { 'A.mtx.gz': gzipSync(spread(matrixMarket(SHUFFLED, 'general'))), 'b.npy': encodeFortran(table(SHORT_B)) },
    { rhs: 'b.npy' },
    [SHUFFLED],
    SHORT_B,
  ],
  [
    'an array file, with a symmetric right-hand side',
    {
      'A.mtx': spread(`%%MatrixMarket matrix array real symmetric\n33 33\n${byColumns(A).join('\n')}`),
      'b.mtx': matrixMarket(OTHER),
    },
    { rhs: 'b.mtx' },
    [A],
    OTHER,
  ],
  [
    'several panels of right-hand sides',
    { 'A.mtx': matrixMarket(SHUFFLED), 'b.npy': encodeNpy(table(MANY_B)) },
    { rhs: 'b.npy' },
    [SHUFFLED],
    MANY_B,
  ],
  ['a whole .npy', { 'A.npy': encodeNpy(table(SHUFFLED)) }, {}, [SHUFFLED], ones(SHUFFLED)],
  ['a badly scaled matrix', { 'A.mtx': matrixMarket(SCALED) }, { blockSize: 3 }, [SCALED], ones(A)],
];

/** Every rank finds these by itself. */
const LINES = matrixMarket(A).split('\n');
const FAULTS: [name: string, text: string, settings: object, message: RegExp][] = [
  ['a bad line', spread(LINES.with(140, '7 7 x').join('\n')), {}, /line 281: entry \(7, 7\) is "x"/],
  ['a cut-off file', spread(LINES.slice(0, 100).join('\n')), {}, /promises 156 entries and has 98/],
  ['too many entries', spread(LINES.with(1, '33 33 100').join('\n')), {}, /line 205: .* follows the 100 entries/],
  ['too small a block size', spread(LINES.join('\n')), { blockSize: 2 }, /outside .* smallest size that fits is 3/],
  ['a negative pivot', matrixMarket(SHUFFLED.with(20, SHUFFLED[20].with(20, -1))), {}, /the pivot of row 21 /],
];

const root = mkdtempSync(join(tmpdir(), 'slipway-test-'));

function folderWith(name: string, files: Record<string, unknown>, settings: object) {
  const all = {
    ...files,
    'settings.json': JSON.stringify({ matrix: Object.keys(files)[0], out: 'x.npy', ...settings }),
  };
  mkdirSync(join(root, name));
  for (const [file, content] of Object.entries(all)) writeFileSync(join(root, name, file), content as string);
  return join(root, name);
}

beforeAll(async () => {
  await bundle({ 'rank.mjs': 'test/support/solver-rank.ts' }, PROGRAM, false);
  const command = [
    `${PROGRAM}/rank.mjs`,
    ...CASES.map(([name, files, settings]) => folderWith(name, files, settings)),
    ...FAULTS.map(([name, text, settings]) => folderWith(name, { 'A.mtx': text }, settings)),
  ];
  const execute = promisify(execFile);
  await execute(process.execPath, command);
  for (const ranks of RANKS) {
    const options = ['--allow-run-as-root', '--oversubscribe', '--mca', 'btl', 'self,vader', '-n', `${ranks}`];
    await execute('mpirun', [...options, process.execPath, ...command], { timeout: 100_000 });
  }
}, 240_000);
afterAll(() => [root, PROGRAM].forEach((folder) => rmSync(folder, { recursive: true, force: true })));

const json = (...path: string[]) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

describe.for(RANKS)('%d MPI ranks', (ranks) => {
  it.for(CASES)('solve %s as one process does', async ([name, , settings, systems, sides]) => {
    const { out = 'x.npy', marginals } = settings as Record<string, string>;
    const [alone, shared] = [json(name, '1.0.json'), json(name, `${ranks}.0.json`)];
    expect(shared).toMatchObject({ partitions: ranks, blockSize: alone.blockSize, reordered: alone.reordered });
    expect(shared).toMatchObject({ fewDigits: false, refinements: 0 });
    expect(shared.backwardError).toBeLessThan(1e-15);
    expect(shared.logDeterminant / alone.logDeterminant).toBeCloseTo(1, 12);
    expect(shared.conditionEstimate / alone.conditionEstimate).toBeCloseTo(1, 10);

    const read = (file: string, size = ranks) => readArray(join(root, name, `${size}`, file));
    const expected = systems.flatMap((a) => scaledSolve(a, sides).flat());
    expect(relativeError((await read(out)).values, expected)).toBeLessThan(1e-13);
    expect((await read(out)).shape).toEqual((await read(out, 1)).shape);
    const [whole, gathered] = [1, ranks].map((size) => json(name, `${size}`, 'solver/report.json').sparsity.filled);
    expect(new Set(gathered)).toEqual(new Set(whole));
    if (!marginals) return;
    const padded = (a: Dense) => A.map((_, i) => A.map((_, j) => a[i]?.[j] ?? 0));
    const inverses = systems.map(denseInverse);
    const blocks = inverses.flatMap((inverse) => blocksOf(padded(inverse), 3));
    expect(relativeError((await read(marginals)).values, blocks)).toBeLessThan(1e-13);
    const deviations = inverses.flatMap((inverse) => inverse.map((row, i) => Math.sqrt(row[i])));
    expect(relativeError((await read('solver/deviations.npy')).values, deviations)).toBeLessThan(1e-13);
  });

  it.for(FAULTS)('all name %s', ([name, , , message]) => {
    expect(json(name, '1.0.json').message).toMatch(message);
    for (let rank = 0; rank < ranks; rank++) expect(json(name, `${ranks}.${rank}.json`).message).toMatch(message);
  });
});

describe('the command over three ranks', () => {
  const solve = async (files: Record<string, unknown>, ...options: string[]) => {
    const cwd = scratchFolder();
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content as string);
    const command = ['solve', Object.keys(files)[0], '--device', 'cpu', '--processes', '3', '--json', ...options];
    return { cwd, ...(await slipway(command, { cwd })) };
  };

  it('holds a share on each, and delivers the whole answer', async () => {
    const files = { 'A.npz': encodeNpz(BLOCKS), 'b.mtx': await encodeAs('b.mtx', table(B), 2) };
    const { cwd, status, stderr, json: summary } = await solve(files, '--rhs', 'b.mtx', '--out', 'x.npy');
    expect(status, stderr).toBe(0);
    expect(summary().peakBytes).toBeLessThan(0.7 * json('.npz', '1.0.json').peakBytes);
    expect(relativeError((await readArray(join(cwd, 'x.npy'))).values, denseSolve(A, B).x.flat())).toBeLessThan(1e-13);
  });

  it("names a fault that only the last rank sees, by its place in the user's array", async () => {
    const lower = { ...BATCH.lower, values: BATCH.lower.values.with(90 + 8 * 9 + 5, NaN) };
    const { status, stderr } = await solve({ 'A.npz': encodeNpz({ ...BATCH, lower }) });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/"lower" in .* has NaN at \[1, 8, 1, 2\]/)]);
  });
});
