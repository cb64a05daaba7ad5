import { UserError } from '../support/errors';

export type Shape = readonly number[];

export const MAX_RANK = 8;

/** Where a view's elements lie in its storage, in elements. Strides are never negative. */
export interface Layout {
  readonly offset: number;
  readonly shape: Shape;
  readonly strides: readonly number[];
}

export const sizeOf = (shape: Shape): number => shape.reduce((size, extent) => size * extent, 1);

export const formatShape = (shape: Shape): string => `[${shape.join(', ')}]`;

export const sameShape = (a: Shape, b: Shape): boolean => a.length === b.length && a.every((n, i) => n === b[i]);

export function rowMajor(shape: Shape): Layout {
  const strides = shape.map((_, dim) => sizeOf(shape.slice(dim + 1)));
  return { offset: 0, shape: [...shape], strides };
}

/** The number of elements from the first to the last, both included. */
export function spanOf({ shape, strides }: Layout): number {
  return shape.includes(0) ? 0 : shape.reduce((span, extent, dim) => span + (extent - 1) * strides[dim], 1);
}

export function isRowMajor({ shape, strides }: Layout): boolean {
  const dense = rowMajor(shape).strides;
  return shape.includes(0) || shape.every((extent, dim) => extent === 1 || strides[dim] === dense[dim]);
}

/** Visits the storage position of every element in row-major order. */
export function forEachPosition({ offset, shape, strides }: Layout, visit: (at: number, i: number) => void): void {
  const index = shape.map(() => 0);
  const size = sizeOf(shape);
  for (let i = 0, at = offset; i < size; i++) {
    visit(at, i);
    for (let dim = shape.length - 1; dim >= 0; dim--) {
      at += strides[dim];
      if (++index[dim] < shape[dim]) break;
      at -= strides[dim] * shape[dim];
      index[dim] = 0;
    }
  }
}

/** The shape that NumPy's broadcasting gives. */
export function broadcastShapes(...shapes: Shape[]): Shape {
  const rank = Math.max(0, ...shapes.map((shape) => shape.length));
  return Array.from({ length: rank }, (_, dim) => {
    const extents = shapes.map((shape) => shape[dim - rank + shape.length] ?? 1).filter((extent) => extent !== 1);
    if (extents.some((extent) => extent !== extents[0])) {
      throw new UserError(`The shapes ${shapes.map(formatShape).join(' and ')} do not broadcast together.`);
    }
    return extents[0] ?? 1;
  });
}

export function checkShape(shape: Shape): void {
  if (shape.length > MAX_RANK || !shape.every((extent) => Number.isSafeInteger(extent) && extent >= 0)) {
    throw new UserError(`${formatShape(shape)} is not a shape: give at most ${MAX_RANK} whole, non-negative numbers.`);
  }
}

export function resolveDim(dim: number, rank: number): number {
  if (!Number.isInteger(dim) || dim < -rank || dim >= rank) {
    throw new UserError(`There is no dimension ${dim} among ${rank}; they count from 0.`);
  }
  return dim < 0 ? dim + rank : dim;
}
