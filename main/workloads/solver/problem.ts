import type { ArrayFile, ArrayReader } from '../../formats/array-reader';
import {
  type ArraySource,
  type DenseArray,
  elementCount,
  formatShape,
  inMemory,
  requireMemory,
} from '../../formats/arrays';
import { type CoordinateMatrix, emptyEntries, toDense } from '../../formats/matrix-market';
import { UserError } from '../../support/errors';
import { chooseBlocks, SparseBlocks } from './blocking';
import { type BlockMatrix, CHUNK_VALUES } from './matrix';
import type { SolveSettings } from './settings';
import { toSymmetric } from './sparse';
import { readFinite, StoredBlocks } from './stored-blocks';

export interface Problem {
  /** Names the matrix in messages. */
  source: string;
  matrix: BlockMatrix;
  /** Whether the user's arrays have an axis of systems. */
  batched: boolean;
  /** The solver's row for each of the user's, if they differ. */
  position?: Int32Array;
  /** In the user's numbering and shape, which the solution takes too. */
  rhs: DenseArray;
  columns: number;
  /** Whether the user gave no right-hand side. */
  allOnes: boolean;
  /** Arrays in the matrix file whose names mean nothing here. */
  unread: string[];
}

type Arrays = Map<string, () => ArraySource>;
type ProblemSettings = Pick<SolveSettings, 'matrix' | 'lower' | 'rhs' | 'blockSize' | 'reorder' | 'marginals'>;

const ARRAY_NAMES = ['diagonal', 'lower', 'rhs'];

export const listNames = (names: string[]): string => names.slice(0, 8).join(', ') || 'nothing';

function missingArray(arrays: Arrays, name: string, path: string): UserError {
  if (arrays.has('format') && arrays.has('data')) {
    return new UserError(`${path} is a sparse matrix from SciPy's save_npz. Write it with scipy.io.mmwrite instead.`);
  }
  const remedy =
    name === 'rhs'
      ? 'Name the right-hand sides "rhs"'
      : 'Save "diagonal" (N, n, n) and "lower" (N-1, n, n), where lower[k] is block (k+1, k)';
  return new UserError(`${path} has no array named "${name}". It holds: ${listNames([...arrays.keys()])}. ${remedy}.`);
}

/** The array of that name, or else the file's only one. */
export function pickArray(file: ArrayFile, name: string, path: string): ArraySource {
  if ('matrix' in file) return inMemory(path, toDense(file.matrix, path));
  const open = file.arrays.get(name) ?? (file.arrays.size === 1 ? [...file.arrays.values()][0] : undefined);
  if (!open) throw missingArray(file.arrays, name, path);
  return open();
}

/** Reads twice, to count and then to keep, so that only the non-zeros are ever held. */
function denseToEntries(array: ArraySource): CoordinateMatrix {
  const [rows, columns] = array.shape;
  const scratch = Buffer.allocUnsafeSlow(8 * CHUNK_VALUES);
  const eachEntry = (visit: (place: number, entry: number) => void): void => {
    for (let start = 0; start < rows * columns; start += CHUNK_VALUES) {
      const values = readFinite(array, start, Math.min(CHUNK_VALUES, rows * columns - start), scratch);
      for (let at = 0; at < values.length; at++) if (values[at] !== 0) visit(start + at, values[at]);
    }
  };
  let count = 0;
  eachEntry(() => count++);
  const matrix = emptyEntries(rows, columns, 'general', count, array.name);
  let next = 0;
  eachEntry((place, entry) => {
    matrix.row[next] = place / columns;
    matrix.column[next] = place % columns;
    matrix.value[next++] = entry;
  });
  return matrix;
}

async function readMatrix(
  reader: ArrayReader,
  file: ArrayFile,
  settings: ProblemSettings,
): Promise<Pick<Problem, 'matrix' | 'batched' | 'position'>> {
  const fromEntries = (
    entries: CoordinateMatrix,
    epsilon?: number,
  ): Pick<Problem, 'matrix' | 'batched' | 'position'> => {
    if (settings.lower) throw new UserError(`${settings.matrix} is a whole matrix, so leave out "lower".`);
    const sparse = toSymmetric(entries, settings.matrix, epsilon);
    // Blocks of the inverse mean something only in the user's own order.
    const blocking = chooseBlocks(sparse, { ...settings, reorder: settings.reorder && !settings.marginals });
    return { matrix: new SparseBlocks(sparse, blocking), batched: false, position: blocking.position };
  };
  if ('matrix' in file) return fromEntries(file.matrix);
  const diagonal = pickArray(file, 'diagonal', settings.matrix);
  if (diagonal.shape.length === 2 && file.arrays.size === 1)
    return fromEntries(denseToEntries(diagonal), diagonal.epsilon);

  let lower = settings.lower
    ? pickArray(await reader.open(settings.lower), 'lower', settings.lower)
    : file.arrays.get('lower')?.();
  if (diagonal.shape.at(-3) === 1)
    lower ??= inMemory('', { shape: diagonal.shape.with(-3, 0), values: new Float64Array() });
  if (!lower && !file.arrays.has('')) throw missingArray(file.arrays, 'lower', settings.matrix);
  if (!lower) {
    throw new UserError(
      `${diagonal.name} has shape ${formatShape(diagonal.shape)}, so it is no whole matrix. ` +
        'Name the file of the blocks below the diagonal with --lower, or save "diagonal" and "lower" in one .npz.',
    );
  }
  const matrix = new StoredBlocks(diagonal, lower);
  if (settings.blockSize !== undefined && settings.blockSize !== matrix.size) {
    throw new UserError(
      `${diagonal.name} has blocks of size ${matrix.size}, not ${settings.blockSize}. Leave the size out.`,
    );
  }
  return { matrix, batched: matrix.batched };
}

/** The shapes that one right-hand side may have. Several add a last axis. */
function vectorShapes({ matrix, batched }: Pick<Problem, 'matrix' | 'batched'>): number[][] {
  const { systems, blocks, size, order } = matrix;
  const inBlocks = order === blocks * size ? [[blocks, size]] : [];
  const shapes = matrix instanceof StoredBlocks ? [...inBlocks, [order]] : [[order], ...inBlocks];
  return batched ? shapes.map((shape) => [systems, ...shape]) : shapes;
}

function countColumns(rhs: ArraySource, shapes: number[][]): number {
  const fits = (shape: readonly number[]): boolean => shapes.some((allowed) => allowed.join() === shape.join());
  if (fits(rhs.shape)) return 1;
  if (fits(rhs.shape.slice(0, -1)) && rhs.shape.at(-1) !== 0) return rhs.shape[rhs.shape.length - 1];
  throw new UserError(
    `${rhs.name} has shape ${formatShape(rhs.shape)}, which does not match the matrix. ` +
      `Give right-hand sides of shape ${shapes.map(formatShape).join(' or ')}, with a further axis for several.`,
  );
}

export async function readProblem(reader: ArrayReader, settings: ProblemSettings): Promise<Problem> {
  const source = settings.matrix;
  const file = await reader.open(source);
  const system = await readMatrix(reader, file, settings);
  const shapes = vectorShapes(system);
  const own = 'arrays' in file ? file.arrays.get('rhs') : undefined;
  const rhs = settings.rhs ? pickArray(await reader.open(settings.rhs), 'rhs', settings.rhs) : own?.();
  const names = 'arrays' in file && file.arrays.size > 1 ? [...file.arrays.keys()] : [];
  const problem = { source, ...system, allOnes: !rhs, unread: names.filter((name) => !ARRAY_NAMES.includes(name)) };
  if (!rhs) {
    const values = new Float64Array(elementCount(shapes[0])).fill(1);
    return { ...problem, rhs: { shape: shapes[0], values }, columns: 1 };
  }
  const columns = countColumns(rhs, shapes);
  requireMemory(8 * elementCount(rhs.shape), rhs.name);
  return { ...problem, rhs: { shape: rhs.shape, values: readFinite(rhs, 0, elementCount(rhs.shape)) }, columns };
}

/** Moves vectors between the user's numbering and the solver's, which may be reordered and padded. */
export function renumber(problem: Problem, values: Float64Array, to: 'solver' | 'user'): Float64Array {
  const { matrix, position, columns } = problem;
  const padded = matrix.blocks * matrix.size;
  if (!position && matrix.order === padded) return values;
  const moved = new Float64Array((to === 'solver' ? padded : matrix.order) * columns);
  for (let row = 0; row < matrix.order; row++) {
    const inner = position?.[row] ?? row;
    const [from, into] = to === 'solver' ? [row, inner] : [inner, row];
    for (let c = 0; c < columns; c++) moved[into * columns + c] = values[from * columns + c];
  }
  return moved;
}
