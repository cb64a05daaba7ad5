// Arrays of indices, on the host.

export interface Grouping {
  /** Item numbers, key by key; items with one key keep their order. */
  order: Int32Array;
  /** Key k's items are order[offsets[k] … offsets[k + 1]). */
  offsets: Int32Array;
}

/** A stable counting sort of items by a key below `groups`. */
export function groupBy(keys: Int32Array, groups: number): Grouping {
  const offsets = new Int32Array(groups + 1);
  for (let item = 0; item < keys.length; item++) offsets[keys[item] + 1]++;
  for (let key = 0; key < groups; key++) offsets[key + 1] += offsets[key];
  const next = offsets.slice();
  const order = new Int32Array(keys.length);
  for (let item = 0; item < keys.length; item++) order[next[keys[item]]++] = item;
  return { order, offsets };
}

export function countBy(keys: Int32Array, groups: number): Int32Array {
  const counts = new Int32Array(groups);
  for (let item = 0; item < keys.length; item++) counts[keys[item]]++;
  return counts;
}

/** values[indices], as NumPy would write it. */
export function take(values: Int32Array, indices: Int32Array): Int32Array {
  const taken = new Int32Array(indices.length);
  for (let at = 0; at < indices.length; at++) taken[at] = values[indices[at]];
  return taken;
}

export function takeRows(values: Float32Array, columns: number, rows: Int32Array): Float32Array {
  const taken = new Float32Array(rows.length * columns);
  for (let row = 0; row < rows.length; row++) {
    for (let column = 0; column < columns; column++) {
      taken[row * columns + column] = values[rows[row] * columns + column];
    }
  }
  return taken;
}

export function sequence(length: number): Int32Array {
  const numbers = new Int32Array(length);
  for (let at = 0; at < length; at++) numbers[at] = at;
  return numbers;
}

/** Where each length starts when all are laid end to end, and then their total. */
export function starts(lengths: readonly number[]): number[] {
  let total = 0;
  return [0, ...lengths.map((length) => (total += length))];
}

/** Lists laid end to end, each with its own shift added. */
export function joinShifted(lists: readonly Int32Array[], shifts: readonly number[] = []): Int32Array {
  const offsets = starts(lists.map(({ length }) => length));
  const joined = new Int32Array(offsets[lists.length]);
  lists.forEach((list, index) => {
    const [offset, shift = 0] = [offsets[index], shifts[index]];
    for (let at = 0; at < list.length; at++) joined[offset + at] = list[at] + shift;
  });
  return joined;
}

export function inverse(permutation: Int32Array): Int32Array {
  const places = new Int32Array(permutation.length);
  for (let at = 0; at < permutation.length; at++) places[permutation[at]] = at;
  return places;
}

/** The most items that `argsort` can order. */
export const MAX_SORTED = 2 ** 23;

/** Positions in order of rising key, for whole keys below 2³⁰. Packing both into one number allows a native sort. */
export function argsort(keys: Int32Array): Int32Array {
  const packed = new Float64Array(keys.length);
  for (let at = 0; at < keys.length; at++) packed[at] = keys[at] * MAX_SORTED + at;
  packed.sort();
  const order = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) order[at] = packed[at] - Math.floor(packed[at] / MAX_SORTED) * MAX_SORTED;
  return order;
}
