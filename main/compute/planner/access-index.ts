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

/** The stride within which the view fills the smallest share, if that is a small one, and else 1. */
function pitchOf(layout: Layout): number {
  let [pitch, smallest] = [1, 1 / FEW];
  layout.strides.forEach((stride, dim) => {
    const share = layout.shape[dim] > 1 && stride >= FEW ? bandOf(layout, stride).length / stride : 1;
    if (share <= smallest) [pitch, smallest] = [stride, share];
  });
  return pitch;
}

/** Things filed by where they start on one axis, none of them longer than `width`. */
class Buckets<Content extends { size: number }> {
  private readonly contents = new Map<number, Content>();

  constructor(
    private readonly width: number,
    private readonly empty: () => Content,
  ) {}

  get size(): number {
    return this.contents.size;
  }

  update(start: number, change: (content: Content) => unknown): void {
    const key = Math.floor(start / this.width);
    const content = this.contents.get(key) ?? this.empty();
    change(content);
    if (content.size > 0) this.contents.set(key, content);
    else this.contents.delete(key);
  }

  /** Visits the buckets whose things may reach between `start` and `end`. */
  visit(start: number, end: number, take: (content: Content) => void): void {
    const [first, last] = [Math.max(0, Math.floor(start / this.width) - 1), Math.floor((end - 1) / this.width)];
    if (last - first >= this.size) {
      this.contents.forEach((content, key) => key >= first && key <= last && take(content));
      return;
    }
    for (let key = first; key <= last; key++) {
      const content = this.contents.get(key);
      if (content) take(content);
    }
  }
}

/** Accesses of like proportions, by their band within a row and then by their interval. */
interface Shelf<Access> {
  pitch: number;
  bands: Buckets<Buckets<Set<Access>>>;
}

const powerOfTwoFrom = (length: number): number => 2 ** Math.ceil(Math.log2(length));

/**
 * The outstanding accesses to one storage, so that thousands of disjoint slices are not compared pair by pair.
 * Blocks of rows are told apart by their intervals, and columns or interleaved slices by their place within a row.
 */
export class AccessIndex<Access extends Indexed> {
  private few: Access[] | undefined = [];
  private shelves: Map<string, Shelf<Access>> | undefined;

  add(access: Access): void {
    if (access.end === access.layout.offset || (this.few && this.few.push(access) <= FEW)) return;
    for (const each of this.few ?? [access]) this.update(each, (bucket) => bucket.add(each));
    this.few = undefined;
  }

  remove(access: Access): void {
    if (this.few) this.few = this.few.filter((each) => each !== access);
    else this.update(access, (bucket) => bucket.delete(access));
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
    this.shelves?.forEach(({ pitch, bands }) => {
      const { start, length } = bandOf(layout, pitch);
      // Either band may wrap around the end of a row.
      for (const shift of length === pitch ? [0] : [-pitch, 0, pitch]) {
        bands.visit(start + shift, start + shift + length, (intervals) =>
          intervals.visit(layout.offset, end, (bucket) => bucket.forEach(take)),
        );
      }
    });
    return found;
  }

  private update({ layout, end }: Access, change: (bucket: Set<Access>) => unknown): void {
    const pitch = pitchOf(layout);
    const band = bandOf(layout, pitch);
    const [width, span] = [band.length, end - layout.offset].map(powerOfTwoFrom);
    const key = `${pitch} ${width} ${span}`;
    this.shelves ??= new Map();
    const shelf = this.shelves.get(key) ?? {
      pitch,
      bands: new Buckets(width, () => new Buckets(span, () => new Set())),
    };
    shelf.bands.update(band.start, (intervals) => intervals.update(layout.offset, change));
    if (shelf.bands.size > 0) this.shelves.set(key, shelf);
    else this.shelves.delete(key);
  }
}
