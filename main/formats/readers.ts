import { requireMemory } from './arrays';

/** The processes that read a file together, each for its own share. They must all make the same calls. */
export interface Readers {
  rank: number;
  size: number;
  /** How many share this one's memory, itself included. */
  onThisMachine: number;
  /** Each one's values, of which it may have any number, in the order of ranks. */
  gather(values: ArrayLike<number>): Float64Array[];
}

export const LONE_READER: Readers = {
  rank: 0,
  size: 1,
  onThisMachine: 1,
  gather: (values) => [Float64Array.from(values)],
};

/** Refuses `bytes` for each of `readers`, if a machine cannot hold that for all that run on it. */
export function requireShares(readers: Readers, bytes: number, what: string, remedy?: string): void {
  requireMemory(readers.onThisMachine * bytes, what, remedy);
  // None takes its memory before all have seen what is free.
  readers.gather([]);
}
