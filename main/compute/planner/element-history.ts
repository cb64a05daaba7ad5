import { forEachPosition, type Layout } from '../layout';
import type { Access, History, Meet } from './history';

type VisitRun = (first: number, step: number, count: number) => void;

/** Visits a view as runs along the dimension whose elements lie closest. */
function forEachRun({ offset, shape, strides }: Layout, visit: VisitRun): void {
  if (shape.length <= 1) return visit(offset, strides[0] ?? 0, shape[0] ?? 1);
  const along = shape.reduce(
    (best, extent, dim) => (extent > 1 && (shape[best] <= 1 || strides[dim] < strides[best]) ? dim : best),
    0,
  );
  forEachPosition({ offset, shape: shape.with(along, 1), strides }, (first) =>
    visit(first, strides[along], shape[along]),
  );
}

/**
 * Follows each element, at a cost in proportion to the elements touched. This suits many small views. Accesses and
 * lists go by number, 0 being none, and neighbouring elements with one past share one list of readers.
 */
export class ElementHistory implements History {
  private readonly writers: Int32Array;
  private readonly readers: Int32Array;
  private readonly accesses: Access[] = [];
  /** Each list of readers is an access and an earlier list. */
  private readonly lastReader: Int32Array;
  private readonly earlierReaders: Int32Array;
  private lists = 0;

  /** `touched` bounds the elements that all accesses together will touch. */
  constructor(length: number, touched: number) {
    this.lastReader = new Int32Array(touched + 1);
    this.earlierReaders = new Int32Array(touched + 1);
    this.writers = new Int32Array(length);
    this.readers = new Int32Array(length);
  }

  look(layout: Layout, meetWrite: Meet): void {
    const { writers, accesses } = this;
    let met = 0;
    forEachRun(layout, (first, step, count) => {
      for (let i = 0, at = first; i < count; i++, at += step) {
        if (writers[at] !== met && (met = writers[at]) !== 0) meetWrite(accesses[met - 1]);
      }
    });
  }

  noteRead(access: Access): void {
    const { readers, lastReader, earlierReaders } = this;
    const reader = this.accesses.push(access);
    let before = -1;
    let after = 0;
    forEachRun(access.layout, (first, step, count) => {
      for (let i = 0, at = first; i < count; i++, at += step) {
        if (readers[at] !== before) {
          before = readers[at];
          after = ++this.lists;
          lastReader[after] = reader;
          earlierReaders[after] = before;
        }
        readers[at] = after;
      }
    });
  }

  write(access: Access, meetRead: Meet, meetWrite: Meet): void {
    const { writers, readers, accesses, lastReader, earlierReaders } = this;
    const writer = accesses.push(access);
    let metWriter = 0;
    let metReaders = 0;
    forEachRun(access.layout, (first, step, count) => {
      for (let i = 0, at = first; i < count; i++, at += step) {
        if (readers[at] !== metReaders) {
          metReaders = readers[at];
          for (let list = metReaders; list !== 0; list = earlierReaders[list]) meetRead(accesses[lastReader[list] - 1]);
        }
        if (writers[at] !== metWriter && (metWriter = writers[at]) !== 0) meetWrite(accesses[metWriter - 1]);
        readers[at] = 0;
        writers[at] = writer;
      }
    });
  }
}
