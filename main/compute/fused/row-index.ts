import { UserError } from '../../support/errors';
import { groupBy } from '../indices';
import { indexTensor, type Tensor } from '../tensor';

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
  let sorted = true;
  for (let row = 0; row < index.length; row++) {
    if (index[row] < 0 || index[row] >= tableRows) {
      throw new UserError(`Entry ${row} of ${name} is ${index[row]}; it must be from 0 to ${tableRows - 1}.`);
    }
    if (row > 0 && index[row] < index[row - 1]) sorted = false;
  }
  const { order, offsets } = groupBy(index, tableRows);
  return {
    index: indexTensor(`${name} index`, index),
    offsets: indexTensor(`${name} offsets`, offsets),
    order: sorted ? undefined : indexTensor(`${name} order`, order),
    even: offsets.subarray(1).every((end, row) => end > offsets[row] && end - offsets[row] <= MOST_IF_EVEN),
  };
}
