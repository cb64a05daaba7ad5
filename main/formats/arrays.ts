import { freemem } from 'node:os';
import { UserError } from '../support/errors';
import { formatBytes } from '../support/units';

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
  /** Row-major values, which the caller must not change. They may lie in `scratch`, which spares an allocation. */
  read(start: number, count: number, scratch?: Buffer): Float64Array;
}

export function inMemory(name: string, { shape, values }: DenseArray, epsilon?: number): ArraySource {
  return { name, shape, epsilon, read: (start, count) => values.subarray(start, start + count) };
}

export const FLOAT32_EPSILON = 2 ** -23;

export const elementCount = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** As NumPy prints it. */
export const formatShape = (shape: readonly number[]): string =>
  `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;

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

/** The same array with its first index varying fastest becomes row-major. */
export function fromColumnMajor(shape: readonly number[], source: Float64Array): Float64Array {
  if (shape.filter((size) => size > 1).length < 2) return source;
  const values = new Float64Array(source.length);
  let next = 0;
  const walk = (axis: number, start: number, stride: number): void => {
    const size = shape[axis];
    if (axis === shape.length - 1) for (let i = 0; i < size; i++) values[next++] = source[start + i * stride];
    else for (let i = 0; i < size; i++) walk(axis + 1, start + i * stride, stride * size);
  };
  if (values.length > 0) walk(0, 0, 1);
  return values;
}
