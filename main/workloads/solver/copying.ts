import { type BlockRange, lengthOf } from './matrix';

/** Below this, making a view costs more than a loop. */
const SHORT_RUN = 48;

function copyRun(from: Float64Array, start: number, to: Float64Array, at: number, length: number): void {
  if (length > SHORT_RUN) to.set(from.subarray(start, start + length), at);
  else for (let k = 0; k < length; k++) to[at + k] = from[start + k];
}

/** Rows of a table that lie `pitch` apart, from `start` on. */
export type Rows = readonly [values: Float64Array, start: number, pitch: number];

/** Copies `length` values of each of `count` rows, and gives the array that received them. */
export function copyRows(from: Rows, to: Rows, count: number, length: number): Float64Array {
  const [[source, start, sourcePitch], [target, at, pitch]] = [from, to];
  if (length === sourcePitch && length === pitch) copyRun(source, start, target, at, count * length);
  else
    for (let row = 0; row < count; row++) copyRun(source, start + row * sourcePitch, target, at + row * pitch, length);
  return target;
}

/** The same rows, packed. It may be a view. */
export function cutRows(from: Rows, count: number, length: number): Float64Array {
  const [values, start, pitch] = from;
  if (length === pitch) return values.subarray(start, start + count * length);
  return copyRows(from, [new Float64Array(count * length), 0, length], count, length);
}

/**
 * Of items (blocks or rows) that are counted through systems of `period` each, those that lie in `own` in their system.
 * Their owner keeps them end to end.
 */
export class Holding {
  constructor(
    private readonly period: number,
    private readonly own: BlockRange,
  ) {}

  /** Where the owner keeps what it has of `range`. */
  within(range: BlockRange): BlockRange {
    const { period, own } = this;
    const [start, end] = [range.start, range.end].map(
      (item) =>
        Math.floor(item / period) * lengthOf(own) + Math.min(Math.max(0, (item % period) - own.start), lengthOf(own)),
    );
    return { start, end };
  }

  /** The owner's part of `all`, which has the items of `range`. It may be a view. */
  take(all: Float64Array, range: BlockRange): Float64Array {
    const [width, count] = [all.length / lengthOf(range), lengthOf(this.within(range))];
    let part: Float64Array | undefined;
    this.eachRun(range, (at, held, length) => {
      if (length === count) part = all.subarray(at * width, (at + length) * width);
      else copyRun(all, at * width, (part ??= new Float64Array(count * width)), held * width, length * width);
    });
    return part ?? new Float64Array();
  }

  /** The reverse of `take`. */
  put(part: Float64Array, all: Float64Array, range: BlockRange): void {
    const width = all.length / lengthOf(range);
    this.eachRun(range, (at, held, length) => copyRun(part, held * width, all, at * width, length * width));
  }

  private eachRun(range: BlockRange, visit: (at: number, held: number, length: number) => void): void {
    const { period, own } = this;
    if (lengthOf(own) === period) return visit(0, 0, lengthOf(range));
    for (let first = range.start - (range.start % period), held = 0; first < range.end; first += period) {
      const start = Math.max(range.start, first + own.start);
      const length = Math.min(range.end, first + own.end) - start;
      if (length <= 0) continue;
      visit(start - range.start, held, length);
      held += length;
    }
  }
}
