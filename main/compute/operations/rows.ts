import { demand, type Operation } from '../operation';
import type { Tensor } from '../tensor';

// An index out of range never reaches memory: the CPU stops with an error, and a GPU passes over that row.

function checkRows(from: Tensor, to: Tensor, ...indices: Tensor[]): void {
  demand(from.rank === 2 && to.rank === 2 && from.shape[1] === to.shape[1], 'both matrices need rows of one length');
  demand(
    indices.every(({ dtype, rank }) => dtype === 'int32' && rank === 1),
    'indices must be int32 vectors',
  );
}

/** [table, indices] → [out] with out[i] = table[indices[i]]. */
export const gather: Operation = {
  name: 'gather',
  check({ inputs: [table, indices], outputs: [out] }) {
    checkRows(table, out, indices);
    demand(indices.size === out.shape[0] && table.dtype === out.dtype, 'it writes a row of the same type per index');
  },
};

/** [rows, indices] → [out] with out[indices[i]] = rows[i]. Indices are distinct; other rows keep their values. */
export const scatter: Operation = {
  name: 'scatter',
  check({ inputs: [rows, indices], outputs: [out] }) {
    checkRows(rows, out, indices);
    demand(indices.size === rows.shape[0] && rows.dtype === out.dtype, 'it reads a row of the same type per index');
  },
};

/** [rows, offsets, order?] → [out] with out[s] = Σ rows[order[k]] for k from offsets[s] up to offsets[s + 1]. */
export const segmentSum: Operation = {
  name: 'segmentSum',
  check({ inputs: [rows, ...indices], outputs: [out] }) {
    checkRows(rows, out, ...indices);
    demand(indices[0].size === out.shape[0] + 1, 'there must be one more offset than segments');
    demand(rows.dtype !== 'int32' && out.dtype !== 'int32', 'the rows must have a floating type');
  },
};
