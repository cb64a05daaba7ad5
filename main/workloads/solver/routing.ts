import { emptyEntries, type Entries, entriesIn } from '../../formats/entries';
import { largestOver, type Ranks } from './ranks';

/** The rank that wants an entry, or -1. */
export type Destination = (row: number, column: number) => number;

function sortByRank({ row, column, value }: Entries, ranks: number, destinations: readonly Destination[]): Entries[] {
  const counts = new Int32Array(ranks);
  const wanted = destinations.map((destination) => row.map((i, k) => destination(i, column[k])));
  for (const list of wanted) for (let k = 0; k < list.length; k++) if (list[k] >= 0) counts[list[k]]++;
  const parts = Array.from(counts, emptyEntries);
  counts.fill(0);
  for (let k = 0; k < value.length; k++) {
    for (const list of wanted) {
      if (list[k] < 0) continue;
      const [part, at] = [parts[list[k]], counts[list[k]]++];
      part.row[at] = row[k];
      part.column[at] = column[k];
      part.value[at] = value[k];
    }
  }
  return parts;
}

/** Sends each entry to the ranks that want it, in the file's order, and empties `batches` as it goes. */
export function route(batches: Entries[], ranks: Ranks, destinations: readonly Destination[]): Entries[] {
  if (ranks.size === 1) return batches.splice(0);
  const received: Entries[] = [];
  batches.reverse();
  for (let left = largestOver(ranks, batches.length); left > 0; left--) {
    const parts = sortByRank(batches.pop() ?? emptyEntries(0), ranks.size, destinations);
    for (const words of ranks.exchange(parts.map((part) => part.words))) {
      if (words.length > 0) received.push(entriesIn(words));
    }
  }
  return received;
}
