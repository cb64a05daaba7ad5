import type { CaseData, ConformanceCase } from '../../conformance/case';
import type { DType } from '../../dtype';
import type { Graph } from '../../graph';
import type { Tensor } from '../../tensor';

interface Size {
  /** The type of parameters and intermediate values, and that of the rows that a block is given. */
  wide: 'float32' | 'float64';
  stored: DType;
  rows: number;
  width: number;
}

/** Rows narrower and wider than the threads that share them, in numbers that leave the last group partly empty. */
const SIZES: readonly Size[] = [
  { wide: 'float32', stored: 'float32', rows: 5, width: 11 },
  { wide: 'float32', stored: 'bfloat16', rows: 37, width: 128 },
  { wide: 'float32', stored: 'float32', rows: 11, width: 1021 },
  { wide: 'float64', stored: 'float64', rows: 70, width: 5 },
];

/** The cases of one of the steps between a block's products. */
export function stepCases(
  name: string,
  build: (graph: Graph, data: CaseData, size: Size) => Tensor[],
): ConformanceCase[] {
  return SIZES.map((size) => ({
    name: `${name}, ${size.rows} × ${size.width} in ${size.stored}`,
    quick: size.rows < 10,
    tolerance: size.wide === 'float32' ? 2e-5 : 1e-12,
    build: (graph, data) => build(graph, data, size),
  }));
}
