import { ownerOf } from './matrix';
import type { Problem } from './problem';
import type { Ranks } from './ranks';

/** Moves the rows of vectors between the user's numbering and the solver's. In either, a rank holds its share. */
export function renumber(problem: Problem, ranks: Ranks, values: Float64Array, to: 'solver' | 'user'): Float64Array {
  const { matrix, position } = problem;
  if (!position) return values;
  const { blocks, size, share } = matrix;
  const [first, end] = [share.start * size, share.end * size];
  const columns = values.length / (end - first);
  /** The rows of this rank that leave, or those that arrive, each with the other rank. All go in the user's order. */
  const eachRow = (leaving: boolean, visit: (at: number, rank: number) => void): void => {
    const usersHere = leaving === (to === 'solver');
    for (let row = usersHere ? first : 0; row < Math.min(position.length, usersHere ? end : Infinity); row++) {
      const here = usersHere ? row : position[row];
      if (here < first || here >= end) continue;
      visit((here - first) * columns, ownerOf(blocks, ranks.size, ((usersHere ? position[row] : row) / size) | 0));
    }
  };
  const next = new Array<number>(ranks.size).fill(0);
  eachRow(true, (_, rank) => (next[rank] += columns));
  const sent = next.map((length) => new Float64Array(length));
  next.fill(0);
  eachRow(true, (at, rank) => {
    for (let c = 0; c < columns; c++) sent[rank][next[rank]++] = values[at + c];
  });
  const [received, moved] = [ranks.exchange(sent), new Float64Array(values.length)];
  next.fill(0);
  eachRow(false, (at, rank) => {
    for (let c = 0; c < columns; c++) moved[at + c] = received[rank][next[rank]++];
  });
  return moved;
}
