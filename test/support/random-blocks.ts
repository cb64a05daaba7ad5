import { CaseData, type ConformanceCase } from '../../main/compute/conformance/case';
import { mlp } from '../../main/compute/fused/mlp';
import { blockCase, type Variables } from '../../main/compute/fused/mlp/cases';

/** A block for tensor cores with a seeded size, and any mix of the parts that a block may have. */
export function randomBlock(seed: number): ConformanceCase {
  const dice = new CaseData(Math.imul(seed + 1, 0x9e3779b1));
  const below = (count: number) => Math.floor(dice.next() * count);
  const width = 8 * (1 + below([8, 16, 32][below(3)]));
  const size = { precision: below(3) ? 'bfloat16' : 'tf32', rows: 1 + below(below(2) ? 70 : 700), width } as const;
  const narrowInput = below(4) === 0 && 1 + below(4);
  const narrowOutput = below(6) === 0 && 1 + below(4);
  const [terms, gathers] = narrowInput ? [1, 0] : [below(3) ? 1 : 2, below(3)];
  const [norm, residual, summed] = [below(4), !narrowInput && below(2), below(2)].map((on) => !!on && !narrowOutput);
  const [even, constant, keepRows] = [below(2), below(2), below(2)].map(Boolean);

  const describe = (variables: Variables, rows: number) => {
    const columns = narrowInput || width;
    const input = () => {
      const x = variables.rows(rows, columns);
      if (constant) variables.all.pop();
      return x;
    };
    const tableRows = 3 + Math.floor(rows / 9);
    return {
      dense: variables.weights(width, columns, terms).map((weight) => ({ x: input(), weight })),
      gathered: Array.from({ length: gathers }, (_, term) => ({
        table: variables.rows(tableRows, width),
        rows: variables.index(rows, tableRows, term === 1),
      })),
      bias: variables.vector(width),
      output: {
        weight: variables.weights(narrowOutput || width, width)[0],
        bias: variables.vector(narrowOutput || width),
      },
      norm: norm ? { gain: variables.vector(width), shift: variables.vector(width) } : undefined,
      residual,
      sumBy: !summed ? undefined : even ? variables.evenIndex(rows) : variables.index(rows, tableRows, true),
      keepRows,
    };
  };
  return blockCase(mlp, `random ${seed}`, seed % 3 ? 'backward' : 'forward', size, describe);
}
