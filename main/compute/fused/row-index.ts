import { UserError } from '../../support/errors';
import { persistent, type Tensor } from '../tensor';

/** Which row of a table each row refers to, such as each edge's source node, together with the inverse map. */
export interface RowIndex {
  index: Tensor;
  /** The rows that refer to table row r are `order[offsets[r]]` up to `order[offsets[r + 1]]`, in rising order. */
  offsets: Tensor;
  /** Absent when the index is sorted. */
  order?: Tensor;
  /** Whether every table row is referred to, and none very often, so that runs of them make even shares of work. */
  even: boolean;
}

const MOST_IF_EVEN = 64;

export function rowIndex(name: string, index: Int32Array, tableRows: number): RowIndex {
  const offsets = new Int32Array(tableRows + 1);
  let sorted = true;
  for (let row = 0; row < index.length; row++) {
    if (index[row] < 0 || index[row] >= tableRows) {
      throw new UserError(`Entry ${row} of ${name} is ${index[row]}; it must be from 0 to ${tableRows - 1}.`);
    }
    offsets[index[row] + 1]++;
    if (row > 0 && index[row] < index[row - 1]) sorted = false;
  }
  const even = offsets.subarray(1).every((count) => count > 0 && count <= MOST_IF_EVEN);
  for (let row = 0; row < tableRows; row++) offsets[row + 1] += offsets[row];
  const constant = (role: string, values: Int32Array): Tensor =>
    persistent(`${name} ${role}`, 'int32', [values.length], values);
  const grouped = { index: constant('index', index), offsets: constant('offsets', offsets), even };
  if (sorted) return grouped;
  const [order, next] = [new Int32Array(index.length), offsets.slice()];
  for (let row = 0; row < index.length; row++) order[next[index[row]]++] = row;
  return { ...grouped, order: constant('order', order) };
}
