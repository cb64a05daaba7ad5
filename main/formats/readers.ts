/** The processes that read a file together, each for its own share. They must all make the same calls. */
export interface Readers {
  rank: number;
  size: number;
  /** Each one's values, of which it may have any number, in the order of ranks. */
  gather(values: ArrayLike<number>): Float64Array[];
}

export const LONE_READER: Readers = { rank: 0, size: 1, gather: (values) => [Float64Array.from(values)] };
