import { take, starts } from '../../../compute/indices';
import type { LocalGraph } from '../../partition/tables';

type Edges = Pick<LocalGraph, 'src' | 'dst' | 'needs'>;

export interface Split {
  /** The edges of the first `destinations`. `src` counts rows of the part's own block. */
  interior: { src: Int32Array; dst: Int32Array; destinations: number };
  /** The others, with destinations counted from the first of theirs, and only the own rows that they need. */
  border: Edges;
}

/** Splits part `own`'s edges at the first destination that hears from another part, if there are some on both sides. */
export function splitAtBorder({ src, dst, needs }: Edges, own: number): Split | undefined {
  const [ownStart, ownEnd] = starts(needs.map(({ length }) => length)).slice(own);
  const crossing = src.findIndex((row) => row < ownStart || row >= ownEnd);
  const first = crossing < 0 ? 0 : dst.indexOf(dst[crossing]);
  if (first === 0) return undefined;

  // The border's table is the whole one without the own rows that only the interior reads.
  const kept = new Uint8Array(needs.reduce((rows, { length }) => rows + length, 0));
  for (let edge = first; edge < src.length; edge++) kept[src[edge]] = 1;
  const places = new Int32Array(kept.length);
  for (let row = 1; row < kept.length; row++) places[row] = places[row - 1] + kept[row - 1];
  return {
    interior: {
      src: src.subarray(0, first).map((row) => needs[own][row - ownStart]),
      dst: dst.subarray(0, first),
      destinations: dst[first],
    },
    border: {
      src: take(places, src.subarray(first)),
      dst: dst.subarray(first).map((row) => row - dst[first]),
      needs: needs.with(
        own,
        needs[own].filter((_, row) => kept[ownStart + row]),
      ),
    },
  };
}
