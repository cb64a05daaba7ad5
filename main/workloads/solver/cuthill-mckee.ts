import { accumulate } from './sparse';

const MAX_SWEEPS = 5;

/** Each row's neighbours, once each, those with the fewest neighbours first. */
function adjacency(order: number, edges: readonly Int32Array[]): { offsets: Int32Array; neighbours: Int32Array } {
  const listed = new Int32Array(order + 1);
  for (const ends of edges) for (let k = 0; k < ends.length; k++) listed[ends[k] + 1]++;
  accumulate(listed);
  const unsorted = new Int32Array(listed[order]);
  const next = listed.slice();
  for (const ends of edges) for (let k = 0; k < ends.length; k++) unsorted[next[ends[k]]++] = ends[k ^ 1];

  const offsets = new Int32Array(order + 1);
  const lastSeenFrom = next.fill(-1);
  let kept = 0;
  for (let row = 0; row < order; offsets[++row] = kept) {
    for (let k = listed[row]; k < listed[row + 1]; k++) {
      if (lastSeenFrom[unsorted[k]] !== row) lastSeenFrom[(unsorted[kept++] = unsorted[k])] = row;
    }
  }
  const neighbours = new Int32Array(kept);
  next.set(offsets);
  for (const row of sortByKey(offsets.subarray(1).map((end, row) => end - offsets[row])))
    for (let k = offsets[row]; k < offsets[row + 1]; k++) neighbours[next[unsorted[k]]++] = row;
  return { offsets, neighbours };
}

/** The indices of `keys` in rising order of key. Each key is below their number. */
function sortByKey(keys: Int32Array): Int32Array {
  const starts = new Int32Array(keys.length + 1);
  for (const key of keys) starts[key + 1]++;
  accumulate(starts);
  const sorted = new Int32Array(keys.length);
  keys.forEach((key, index) => (sorted[starts[key]++] = index));
  return sorted;
}

/**
 * The new position of each row, given lists of pairs of rows that an entry joins. Each component starts from a
 * pseudo-peripheral row, found as George and Liu do.
 */
export function reverseCuthillMcKee(order: number, edges: readonly Int32Array[]): Int32Array {
  const { offsets, neighbours } = adjacency(order, edges);
  const degree = (row: number): number => offsets[row + 1] - offsets[row];
  const queue = new Int32Array(order);
  const depth = new Int32Array(order);
  let placed = 0;

  /** Lists the root's component breadth first from `queue[placed]`, and gives where the list ends. */
  const search = (root: number): number => {
    let end = placed;
    queue[end++] = root;
    depth[root] = 1;
    for (let at = placed; at < end; at++) {
      const row = queue[at];
      for (let k = offsets[row]; k < offsets[row + 1]; k++) {
        if (depth[neighbours[k]] !== 0) continue;
        depth[neighbours[k]] = depth[row] + 1;
        queue[end++] = neighbours[k];
      }
    }
    return end;
  };

  for (let seed = 0; seed < order; seed++) {
    if (depth[seed] !== 0) continue;
    const end = search(seed);
    for (let sweep = 0, reached = 0; sweep < MAX_SWEEPS && depth[queue[end - 1]] > reached; sweep++) {
      reached = depth[queue[end - 1]];
      let root = queue[end - 1];
      for (let at = end - 1; at >= placed && depth[queue[at]] === reached; at--) {
        if (degree(queue[at]) < degree(root)) root = queue[at];
      }
      for (let at = placed; at < end; at++) depth[queue[at]] = 0;
      search(root);
    }
    placed = end;
  }
  const position = new Int32Array(order);
  queue.forEach((row, index) => (position[row] = order - 1 - index));
  return position;
}
