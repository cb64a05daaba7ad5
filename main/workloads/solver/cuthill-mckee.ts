import { accumulate, type SparseMatrix } from './sparse';

const MAX_SWEEPS = 5;

/** Each row's neighbours, those with the fewest neighbours first. */
function adjacency({ order, starts, column }: SparseMatrix): { offsets: Int32Array; neighbours: Int32Array } {
  const offsets = new Int32Array(order + 1);
  const eachEdge = (visit: (from: number, to: number) => void): void => {
    for (let i = 0; i < order; i++) {
      for (let k = starts[i]; k < starts[i + 1]; k++) {
        if (column[k] === i) continue;
        visit(i, column[k]);
        visit(column[k], i);
      }
    }
  };
  eachEdge((from) => offsets[from + 1]++);
  const byDegree = sortByKey(offsets.subarray(1));
  accumulate(offsets);
  const [unsorted, neighbours] = [new Int32Array(offsets[order]), new Int32Array(offsets[order])];
  const next = offsets.slice();
  eachEdge((from, to) => (unsorted[next[from]++] = to));
  next.set(offsets);
  for (const row of byDegree)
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

/** The new position of each row. Each component starts from a pseudo-peripheral row, found as George and Liu do. */
export function reverseCuthillMcKee(matrix: SparseMatrix): Int32Array {
  const { order } = matrix;
  const { offsets, neighbours } = adjacency(matrix);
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
