import { freemem } from 'node:os';
import { UserError } from '../support/errors';
import { formatBytes, formatCount } from '../support/units';

/** Real values in row-major order. */
export interface DenseArray {
  shape: readonly number[];
  values: Float64Array;
}

/** An array of which parts can be read without holding the rest. */
export interface ArraySource {
  /** For messages. */
  name: string;
  shape: readonly number[];
  /** The spacing of the stored type at 1, where that is float32's. */
  epsilon?: number;
  /** Of a slice: where it starts in the whole array. */
  origin?: { axis: number; start: number };
  /** Row-major values, which the caller must not change. They may lie in `scratch`, which spares an allocation. */
  read(start: number, count: number, scratch?: Buffer): Float64Array;
}

/** An array in a file, of which only the header has been read. */
export interface StoredArray extends Pick<ArraySource, 'name' | 'shape' | 'epsilon'> {
  /** The indices from `start` up to `end` along one axis, or by default the whole. Nothing else is held. */
  slice(axis?: number, start?: number, end?: number): Promise<ArraySource>;
}

export function inMemory(name: string, { shape, values }: DenseArray, epsilon?: number): ArraySource {
  return { name, shape, epsilon, read: (start, count) => values.subarray(start, start + count) };
}

export const FLOAT32_EPSILON = 2 ** -23;

export const elementCount = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** As NumPy prints it. */
export const formatShape = (shape: readonly number[]): string =>
  `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;

/** An element's indices in the whole array as NumPy writes them, counted from 0. */
export function formatIndex({ shape, origin }: ArraySource, flat: number): string {
  const indices = shape.map((size, axis) => Math.floor(flat / elementCount(shape.slice(axis + 1))) % size);
  if (origin) indices[origin.axis] += origin.start;
  return `[${indices.join(', ')}]`;
}

/** Four at a time, which keeps the processor's adders busy. */
function sumOf(values: Float64Array): number {
  let sum = 0;
  const odd = values.length % 4;
  for (let at = 0; at < odd; at++) sum += values[at];
  for (let at = odd; at < values.length; at += 4)
    sum += values[at] + values[at + 1] + (values[at + 2] + values[at + 3]);
  return sum;
}

export function readFinite(array: ArraySource, start: number, count: number, scratch?: Buffer): Float64Array {
  const values = array.read(start, count, scratch);
  // A sum is quicker than a test of each, and seldom overflows.
  const index = Number.isFinite(sumOf(values)) ? -1 : values.findIndex((value) => !Number.isFinite(value));
  if (index < 0) return values;
  const place = formatIndex(array, start + index);
  throw new UserError(`${array.name} has ${values[index]} at ${place}. Give finite values.`);
}

/** The longest typed array of Node 20. */
const MAX_HELD_VALUES = 2 ** 32 - 1;

/** Refuses an array that one process could not index. `what` is the subject of the message. */
export function requireLength(count: number, what: string): void {
  if (count <= MAX_HELD_VALUES) return;
  const [values, limit] = [count, MAX_HELD_VALUES].map((number) => formatCount(number, 'value'));
  throw new UserError(`${what} has ${values} for one process, and the limit is ${limit}. Use more processes.`);
}

const ALWAYS_FITS = 16 * 1024 ** 2;

/** Refuses an allocation that this machine cannot hold. `what` is the subject of the message. */
export function requireMemory(bytes: number, what: string, remedy = 'Use a machine with more memory.'): void {
  if (bytes < ALWAYS_FITS) return;
  // A control group's own count includes the page cache, which would make way.
  const free = Math.min(freemem(), (process.constrainedMemory() || Infinity) - process.memoryUsage.rss());
  if (bytes > free) {
    throw new UserError(`${what} needs ${formatBytes(bytes)} of memory, and ${formatBytes(free)} is free. ${remedy}`);
  }
}
