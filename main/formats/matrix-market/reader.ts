import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { UserError } from '../../support/errors';
import { locate } from '../../support/locations';
import { formatCount } from '../../support/units';
import { type CoordinateMatrix, type Entries, entriesIn, requireEntries } from '../entries';
import type { Readers } from '../readers';
import { lineError, readHeader } from './header';
import { ArrayCursor, findFault, type Piece } from './piece';
import { BEGUN, OVER, parseTurns, type Share } from './share';
import { gzippedText, linesOf, plainText, type Text } from './text';

const PIECE_BYTES = 256 * 1024;
/** A thread takes about as long to start as half of this takes to parse. */
const PIECES_PER_THREAD = 48;
const MAX_THREADS = 16;

export interface TextFile {
  path: string;
  descriptor: number;
  length: number;
  gzipped: boolean;
}

export interface ParseOptions {
  readers: Readers;
  threads: number;
  pieceBytes?: number;
}

/** This rank's pieces, in order. */
async function parseShare(text: Text, { descriptor }: TextFile, share: Share): Promise<Piece[]> {
  const helpers = Array.from({ length: share.progress.length - BEGUN }, (_, helper) => {
    const thread = new Worker(locate('parser'), { workerData: { descriptor, share, helper } });
    const parsed = once(thread, 'message') as Promise<[[number, Piece][]]>;
    // One that never began has taken nothing, so its failure does not matter.
    parsed.catch(() => undefined);
    return { thread, parsed };
  });
  try {
    const parsed = await parseTurns(text, share);
    const begun = helpers.filter((_, helper) => Atomics.load(share.progress, BEGUN + helper));
    const turns = parsed.concat(...(await Promise.all(begun.map((helper) => helper.parsed))).flat());
    return turns.sort(([a], [b]) => a - b).map(([, piece]) => piece);
  } finally {
    Atomics.store(share.progress, OVER, 1);
    for (const { thread } of helpers) void thread.terminate();
  }
}

/** Goes through the pieces of all ranks in the file's order, to place an array's values and to find the first fault. */
async function join(text: Text, source: string, share: Share, own: Piece[], readers: Readers): Promise<Entries[]> {
  const { header, pieceBytes } = share;
  const batches = own.map(({ words }) => entriesIn(words));
  const tallies = readers.gather(own.flatMap(({ words, lines, faulty }) => [words.length / 2, lines, Number(faulty)]));
  const cursor = new ArrayCursor(header);
  let [entriesBefore, linesBefore] = [0, header.lines];
  for (let index = 0; ; index++) {
    const [turn, rank] = [Math.floor(index / readers.size), index % readers.size];
    if (3 * turn >= tallies[rank].length) break;
    const [count, lines, faulty] = tallies[rank].subarray(3 * turn);
    if (faulty || entriesBefore + count > header.entries) {
      const piece = await linesOf(text, { origin: header.bytes, pieceBytes }, index);
      if (!piece) break;
      const fault = findFault(piece, header, entriesBefore);
      throw lineError(source, linesBefore + fault.lines + 1, fault.reason);
    }
    if (!header.coordinate && rank === readers.rank) cursor.place(batches[turn]);
    else if (!header.coordinate) cursor.skip(count);
    entriesBefore += count;
    linesBefore += lines;
  }
  if (entriesBefore === header.entries) return batches;
  const promised = formatCount(header.entries, 'entry', 'entries');
  throw new UserError(
    `${source} is cut off: it promises ${promised} and has ${entriesBefore}. Write or copy it again.`,
  );
}

/** Each reader gets its share of the entries, from all over the file, and each gets the same message for a fault. */
export async function readMatrixMarket(file: TextFile, options: ParseOptions): Promise<CoordinateMatrix> {
  const { readers, pieceBytes = PIECE_BYTES } = options;
  const text = file.gzipped ? gzippedText(file.path) : plainText(file.descriptor);
  try {
    const header = await readHeader(text, pieceBytes, file.path);
    requireEntries(header.entries, readers, file.path);
    const worthwhile = file.gzipped ? 1 : Math.ceil(file.length / readers.size / pieceBytes / PIECES_PER_THREAD);
    const helpers = Math.min(worthwhile, options.threads, MAX_THREADS) - 1;
    const progress = new Uint32Array(new SharedArrayBuffer(4 * (BEGUN + helpers)));
    const share = { header, pieceBytes, rank: readers.rank, ranks: readers.size, progress };
    const batches = await join(text, file.path, share, await parseShare(text, file, share), readers);
    return { rows: header.rows, columns: header.columns, symmetry: header.symmetry, batches };
  } finally {
    text.close?.();
  }
}
