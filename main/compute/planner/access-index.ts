import { spanOf, type Layout } from '../layout';

/** Anything that touches the elements of `layout`, which lie from its offset up to `end`. */
export interface Indexed {
  layout: Layout;
  end: number;
}

/** Up to this many accesses are simply all compared. */
const FEW = 16;

/** The stretch that a view covers within rows of `pitch` elements. Strides that are whole rows do not move it. */
function bandOf({ offset, shape, strides }: Layout, pitch: number): { start: number; length: number } {
  const length = shape.reduce((sum, extent, dim) => sum + (extent - 1) * (strides[dim] % pitch), 1);
  return length >= pitch ? { start: 0, length: pitch } : { start: offset % pitch, length };
}

/** The stride within which the view fills the smallest share, if that is a small one. */
function pitchOf(layout: Layout): number {
  let [pitch, smallest] = [Infinity, 1 / FEW];
  layout.strides.forEach((stride, dim) => {
    const share = layout.shape[dim] > 1 && stride >= FEW ? bandOf(layout, stride).length / stride : 1;
    if (share <= smallest) [pitch, smallest] = [stride, share];
  });
  return pitch;
}

/** Accesses by where their band starts, in buckets as wide as the longest band. */
class Shelf<Access> {
  private readonly buckets = new Map<number, Set<Access>>();

  constructor(
    readonly pitch: number,
    readonly width: number,
  ) {}

  update(layout: Layout, change: (bucket: Set<Access>) => unknown): void {
    const key = Math.floor(bandOf(layout, this.pitch).start / this.width);
    const bucket = this.buckets.get(key) ?? new Set();
    change(bucket);
    if (bucket.size > 0) this.buckets.set(key, bucket);
    else this.buckets.delete(key);
  }

  visit(layout: Layout, take: (access: Access) => void): void {
    const { start, length } = bandOf(layout, this.pitch);
    if (length / this.width + 2 >= this.buckets.size) return this.buckets.forEach((bucket) => bucket.forEach(take));
    // Either band may wrap around the end of a row.
    for (const shift of this.pitch === Infinity ? [0] : [-this.pitch, 0, this.pitch]) {
      const last = Math.floor(Math.min(start + shift + length - 1, this.pitch) / this.width);
      for (let key = Math.max(0, Math.floor((start + shift) / this.width) - 1); key <= last; key++) {
        this.buckets.get(key)?.forEach(take);
      }
    }
  }
}

/**
 * The outstanding accesses to one storage, so that thousands of disjoint slices are not compared pair by pair.
 * Blocks of rows are told apart by their intervals, and columns or interleaved slices by their place within a row.
 */
export class AccessIndex<Access extends Indexed> {
  private few: Access[] | undefined = [];
  private readonly shelves: Shelf<Access>[] = [];

  add(access: Access): void {
    if (access.end === access.layout.offset || (this.few && this.few.push(access) <= FEW)) return;
    for (const each of this.few ?? [access]) this.shelfOf(each).update(each.layout, (bucket) => bucket.add(each));
    this.few = undefined;
  }

  remove(access: Access): void {
    if (this.few) this.few = this.few.filter((each) => each !== access);
    else this.shelfOf(access).update(access.layout, (bucket) => bucket.delete(access));
  }

  /** Every access that overlaps the view, perhaps twice, and some that do not. */
  near(layout: Layout): Access[] {
    const found: Access[] = [];
    const end = layout.offset + spanOf(layout);
    const take = (access: Access): void => {
      if (access.layout.offset < end && layout.offset < access.end) found.push(access);
    };
    if (end === layout.offset) return found;
    this.few?.forEach(take);
    for (const shelf of this.shelves) shelf.visit(layout, take);
    return found;
  }

  private shelfOf({ layout }: Access): Shelf<Access> {
    const pitch = pitchOf(layout);
    const width = 2 ** Math.ceil(Math.log2(bandOf(layout, pitch).length));
    const shelf = this.shelves.find((each) => each.pitch === pitch && each.width === width);
    return shelf ?? this.shelves[this.shelves.push(new Shelf(pitch, width)) - 1];
  }
}
