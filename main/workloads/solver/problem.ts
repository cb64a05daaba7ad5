import type { ArrayFile, ArrayReader } from '../../formats/array-reader';
import { requireWritable } from '../../formats/array-writer';
import { elementCount, formatShape, readFinite, requireLength, type StoredArray } from '../../formats/arrays';
import { inPlace, memoryBytes } from '../../formats/bytes';
import type { CoordinateMatrix } from '../../formats/entries';
import { requireShares } from '../../formats/readers';
import { storedArray } from '../../formats/stored-array';
import { UserError } from '../../support/errors';
import { chooseBlocks } from './blocking';
import { type BlockMatrix, lengthOf, rowsOf } from './matrix';
import { arrayAsEntries, missingArray, pickArray } from './named-arrays';
import type { Ranks } from './ranks';
import type { SolveSettings } from './settings';
import { requireSquare } from './sparse';
import { shareEntries } from './sparse-blocks';
import { openBlocks, StoredBlocks } from './stored-blocks';
import { requireTransposes } from './upper-blocks';

export interface Problem {
  /** Names the matrix in messages. */
  source: string;
  matrix: BlockMatrix;
  /** Whether the user's arrays have an axis of systems. */
  batched: boolean;
  /** The solver's row for each of the user's, if they differ. */
  position?: Int32Array;
  /** What to do about too wide a band, if a setting kept the blocks from being smaller. */
  narrowing?: string;
  /** The whole shape as the user gave it, which the solution takes too, and the share's rows in the user's order. */
  rhs: { shape: readonly number[]; values: Float64Array };
  columns: number;
  /** Whether the user gave no right-hand side. */
  allOnes: boolean;
  /** Arrays in the matrix file whose names mean nothing here. */
  unread: string[];
}

type System = Pick<Problem, 'matrix' | 'batched' | 'position' | 'narrowing'>;

const ARRAY_NAMES = ['diagonal', 'lower', 'upper', 'rhs'];

function narrowingFor({ blockSize, marginals, reorder }: SolveSettings): string | undefined {
  if (blockSize !== undefined) return 'Leave the block size out, to have the smallest found.';
  if (marginals) return 'Marginals keep your order of rows, so number the rows for a narrow band.';
  return reorder ? undefined : 'Allow reordering, or use a general sparse solver.';
}

function fromEntries(entries: CoordinateMatrix, ranks: Ranks, settings: SolveSettings, epsilon?: number): System {
  const source = settings.matrix;
  if (settings.lower) throw new UserError(`${source} is a whole matrix, so leave out "lower".`);
  requireSquare(entries, ranks, source);
  // Blocks of the inverse mean something only in the user's own order.
  const blocking = chooseBlocks(entries, ranks, { ...settings, reorder: settings.reorder && !settings.marginals });
  const matrix = shareEntries(entries, blocking, ranks, { source, epsilon });
  return { matrix, batched: false, position: blocking.position, narrowing: narrowingFor(settings) };
}

async function readMatrix(
  reader: ArrayReader,
  file: ArrayFile,
  ranks: Ranks,
  settings: SolveSettings,
): Promise<System> {
  if ('matrix' in file) return fromEntries(file.matrix, ranks, settings);
  const diagonal = await pickArray(file, 'diagonal', settings.matrix);
  if (diagonal.shape.length === 2 && file.arrays.size === 1) {
    return fromEntries(await arrayAsEntries(diagonal, ranks), ranks, settings, diagonal.epsilon);
  }

  let lower = await (settings.lower
    ? pickArray(await reader.open(settings.lower), 'lower', settings.lower)
    : file.arrays.get('lower')?.());
  if (diagonal.shape.at(-3) === 1) {
    const layout = { dtype: 'F64', shape: diagonal.shape.with(-3, 0), offset: 0 } as const;
    lower ??= storedArray('', inPlace(memoryBytes(Buffer.alloc(0))), layout);
  }
  if (!lower && !file.arrays.has('')) throw missingArray(file.arrays, 'lower', settings.matrix);
  if (!lower) {
    throw new UserError(
      `${diagonal.name} has shape ${formatShape(diagonal.shape)}, so it is no whole matrix. ` +
        'Name the file of the blocks below the diagonal with --lower, or save "diagonal" and "lower" in one .npz.',
    );
  }
  const matrix = await openBlocks(diagonal, lower, ranks);
  if (settings.blockSize !== undefined && settings.blockSize !== matrix.size) {
    throw new UserError(
      `${diagonal.name} has blocks of size ${matrix.size}, not ${settings.blockSize}. Leave the size out.`,
    );
  }
  const upper = await file.arrays.get('upper')?.();
  if (upper) await requireTransposes(lower, upper, matrix);
  return { matrix, batched: diagonal.shape.length === 4 };
}

/** The shapes that one right-hand side may have. Several add a last axis. */
function vectorShapes({ matrix, batched }: System): number[][] {
  const { systems, blocks, size, order } = matrix;
  const inBlocks = order === blocks * size ? [[blocks, size]] : [];
  const shapes = matrix instanceof StoredBlocks ? [...inBlocks, [order]] : [[order], ...inBlocks];
  return batched ? shapes.map((shape) => [systems, ...shape]) : shapes;
}

function countColumns(rhs: StoredArray, shapes: number[][]): number {
  const fits = (shape: readonly number[]): boolean => shapes.some((allowed) => allowed.join() === shape.join());
  if (fits(rhs.shape)) return 1;
  if (fits(rhs.shape.slice(0, -1)) && rhs.shape.at(-1) !== 0) return rhs.shape[rhs.shape.length - 1];
  throw new UserError(
    `${rhs.name} has shape ${formatShape(rhs.shape)}, which does not match the matrix. ` +
      `Give right-hand sides of shape ${shapes.map(formatShape).join(' or ')}, with a further axis for several.`,
  );
}

/** The share's rows of `rhs`, or ones. */
async function readRows(
  { matrix, batched }: System,
  ranks: Ranks,
  columns: number,
  rhs?: StoredArray,
): Promise<Float64Array> {
  const { systems, share, order } = matrix;
  const rows = rowsOf(matrix, share);
  const length = systems * lengthOf(rows) * columns;
  const what = rhs ? `${rhs.name}, of shape ${formatShape(rhs.shape)},` : 'The right-hand side';
  requireLength(length, what);
  requireShares(ranks, 8 * length, what, columns > 1 ? 'Solve for fewer right-hand sides at a time.' : undefined);
  if (!rhs) return new Float64Array(length).fill(1);
  const axis = Number(batched);
  const { start, end } = rhs.shape[axis] === order ? rows : share;
  return readFinite(await rhs.slice(axis, start, end), 0, length);
}

/** Each rank reads and keeps its share. */
export async function readProblem(reader: ArrayReader, ranks: Ranks, settings: SolveSettings): Promise<Problem> {
  const source = settings.matrix;
  const file = await reader.open(source);
  const system = await readMatrix(reader, file, ranks, settings);
  const shapes = vectorShapes(system);
  const own = 'arrays' in file ? file.arrays.get('rhs') : undefined;
  const rhs = await (settings.rhs ? pickArray(await reader.open(settings.rhs), 'rhs', settings.rhs, ranks) : own?.());
  const columns = rhs ? countColumns(rhs, shapes) : 1;
  const [shape, { systems, blocks, size }] = [rhs?.shape ?? shapes[0], system.matrix];
  if (settings.out) requireWritable(settings.out, elementCount(shape));
  if (settings.marginals) requireWritable(settings.marginals, systems * blocks * size ** 2);
  const names = 'arrays' in file && file.arrays.size > 1 ? [...file.arrays.keys()] : [];
  return {
    source,
    ...system,
    rhs: { shape, values: await readRows(system, ranks, columns, rhs) },
    columns,
    allOnes: !rhs,
    unread: names.filter((name) => !ARRAY_NAMES.includes(name)),
  };
}
