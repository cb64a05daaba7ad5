import type { Header } from './header';
import { parsePiece, type Piece } from './piece';
import { linesOf, type Text } from './text';

/** Places in `Share.progress`. From `BEGUN` on, each helping thread has one of its own. */
export const [NEXT_TURN, ENTRIES, OVER, BEGUN] = [0, 1, 2, 3];

/** Ranks take the pieces of a file's body in turn, and the threads of a rank take its turns as they come free. */
export interface Share {
  header: Header;
  pieceBytes: number;
  rank: number;
  ranks: number;
  /** In shared memory. */
  progress: Uint32Array;
}

/** Parses pieces until none is left or one is at fault, and gives each with its turn. */
export async function parseTurns(text: Text, share: Share): Promise<[number, Piece][]> {
  const { header, pieceBytes, rank, ranks, progress } = share;
  const parsed: [number, Piece][] = [];
  while (!Atomics.load(progress, OVER)) {
    const turn = Atomics.add(progress, NEXT_TURN, 1);
    const lines = await linesOf(text, { origin: header.bytes, pieceBytes }, turn * ranks + rank);
    const piece = lines && parsePiece(lines, header);
    if (piece) parsed.push([turn, piece]);
    Atomics.add(progress, ENTRIES, (piece?.words.length ?? 0) / 2);
    if (!piece || piece.faulty || Atomics.load(progress, ENTRIES) > header.entries) Atomics.store(progress, OVER, 1);
  }
  return parsed;
}
