import { describe, expect, it } from 'vitest';
import { inMemory } from '../../../../main/formats/arrays';
import type { SolveReport } from '../../../../main/workloads/solver/report';
import { fieldOf, seriesOf } from '../../../../main/workloads/solver/series';

const array = (values: Float64Array) => inMemory('x', { shape: [values.length], values });
const counting = (length: number) => array(Float64Array.from({ length }, (_, index) => index));

describe('views of a solution', () => {
  const padded = { systems: 1, blocks: 3, size: 2, order: 5, columns: 2 } as SolveReport;

  it('pick one row of every block, with its deviations', () => {
    const series = seriesOf(padded, counting(10), counting(5), { system: 0, column: 1, component: 1 });
    expect(series).toEqual({ positions: [1, 2], values: [3, 7], deviations: [1, 3] });
  });

  it('lay blocks out as columns, and leave the padding empty', () => {
    expect([...fieldOf(padded, counting(10), { system: 0, column: 0 }).values]).toEqual([0, 4, 8, 2, 6, NaN]);
  });

  it('pick one of very many right-hand sides', () => {
    const report = { systems: 2, blocks: 5, size: 1, order: 5, columns: 40_000 } as SolveReport;
    const { values } = seriesOf(report, counting(400_000), undefined, { system: 1, column: 39_999 });
    expect(values).toEqual([239_999, 279_999, 319_999, 359_999, 399_999]);
  });

  it('keep the spikes of a long series', () => {
    const report = { systems: 2, blocks: 100_000, size: 1, order: 100_000, columns: 1 } as SolveReport;
    const solution = array(new Float64Array(200_000).with(112_344, 5).with(112_345, -5));
    const { positions, values } = seriesOf(report, solution, undefined, { system: 1, column: 0 });
    expect(positions.length).toBeLessThanOrEqual(4000);
    expect([5, -5].map((spike) => positions[values.indexOf(spike)])).toEqual([12_345, 12_346]);
  });
});
