import { spanOf, type Layout } from '../layout';

export interface Access {
  dispatch: number;
  view: number;
  layout: Layout;
}

/** Positions from `start` up to `start + length`, taken modulo the pitch. */
interface Band {
  start: number;
  length: number;
}

/** Up to this many accesses are simply all compared. */
const FEW = 16;

/** Where a view lies within rows of `pitch` elements. Strides that are whole rows do not move it. */
function bandOf({ offset, shape, strides }: Layout, pitch: number): Band {
  const length = shape.reduce((sum, extent, dim) => sum + (extent - 1) * (strides[dim] % pitch), 1);
  return length >= pitch ? { start: 0, length: pitch } : { start: offset % pitch, length };
}

const outerStride = ({ shape, strides }: Layout): number =>
  strides.reduce((most, stride, dim) => (shape[dim] > 1 ? Math.max(most, stride) : most), 1);

/** Accesses by where their band starts, in buckets as wide as the longest band. */
class Shelf {
  readonly buckets = new Map<number, Set<Access>>();

  constructor(
    readonly pitch: number,
    readonly width: number,
  ) {}

  bucketOf(layout: Layout): Set<Access> {
    const key = Math.floor(bandOf(layout, this.pitch).start / this.width);
    let bucket = this.buckets.get(key);
    if (!bucket) this.buckets.set(key, (bucket = new Set()));
    return bucket;
  }

  collect(layout: Layout, found: Set<Access>): void {
    const { start, length } = bandOf(layout, this.pitch);
    const take = (bucket?: Set<Access>): void => bucket?.forEach((access) => found.add(access));
    if (length / this.width + 2 >= this.buckets.size) return this.buckets.forEach(take);
    // Either band may wrap around the end of a row.
    for (const shift of this.pitch === Infinity ? [0] : [-this.pitch, 0, this.pitch]) {
      const last = Math.floor(Math.min(start + shift + length - 1, this.pitch) / this.width);
      for (let key = Math.max(0, Math.floor((start + shift) / this.width) - 1); key <= last; key++) {
        take(this.buckets.get(key));
      }
    }
  }
}

/**
 * The outstanding accesses to one storage, so that thousands of disjoint slices are not compared pair by pair.
 * Blocks of rows are told apart by their intervals, and columns or interleaved slices by their place within a row.
 */
export class AccessIndex {
  private few: Access[] | undefined = [];
  private shelves: Map<string, Shelf> | undefined;

  add(access: Access): void {
    if (spanOf(access.layout) === 0) return;
    if (this.few && this.few.push(access) <= FEW) return;
    for (const each of this.few ?? [access]) this.bucketOf(each.layout).add(each);
    this.few = undefined;
  }

  remove(accesses: readonly Access[]): void {
    if (accesses.length === 0) return;
    if (this.few) this.few = this.few.filter((access) => !accesses.includes(access));
    else for (const access of accesses) this.bucketOf(access.layout).delete(access);
  }

  /** Every access that overlaps the view, and some that do not. */
  near(layout: Layout): readonly Access[] {
    if (spanOf(layout) === 0) return [];
    if (this.few) return this.few;
    const found = new Set<Access>();
    this.shelves?.forEach((shelf) => shelf.collect(layout, found));
    return [...found];
  }

  private bucketOf(layout: Layout): Set<Access> {
    const [stride, span] = [outerStride(layout), spanOf(layout)];
    // A view that fills a small part of each row is filed by that part.
    const pitch = bandOf(layout, stride).length * FEW <= stride && span > stride ? stride : Infinity;
    const width = 2 ** Math.ceil(Math.log2(bandOf(layout, pitch).length));
    const key = `${pitch} ${width}`;
    this.shelves ??= new Map();
    let shelf = this.shelves.get(key);
    if (!shelf) this.shelves.set(key, (shelf = new Shelf(pitch, width)));
    return shelf.bucketOf(layout);
  }
}
