import type { ArraySource } from '../../formats/arrays';
import { copyRows } from './copying';
import { CHUNK_VALUES, rangesOf } from './matrix';
import type { SolveReport } from './report';

const [MAX_POINTS, MAX_FIELD_SIDE] = [4000, 256];

export interface Selection {
  system: number;
  column: number;
  /** One row of every block; without it, all rows. */
  component?: number;
}

/** Positions count rows or blocks from 1. */
export interface Series {
  positions: number[];
  values: number[];
  deviations?: number[];
}

/** The solution with a column of cells for each block, row-major. Padding is NaN. */
export interface Field {
  width: number;
  height: number;
  values: Float64Array;
}

/** It holds little of the other columns at a time. */
function readColumn(
  { order, columns }: SolveReport,
  solution: ArraySource,
  { system, column }: Selection,
): Float64Array {
  const values = new Float64Array(order);
  for (const { start, end } of rangesOf(order, Math.ceil(CHUNK_VALUES / columns))) {
    const rows = solution.read((system * order + start) * columns + column, (end - start - 1) * columns + 1);
    copyRows([rows, 0, columns], [values, start, 1], end - start, 1);
  }
  return values;
}

/** A long series keeps the lowest and highest point of each stretch, so that its outline is true. */
export function seriesOf(
  report: SolveReport,
  solution: ArraySource,
  deviations: ArraySource | undefined,
  selection: Selection,
): Series {
  const [first, step] = selection.component === undefined ? [0, 1] : [selection.component, report.size];
  const column = readColumn(report, solution, selection);
  const valueAt = (point: number): number => column[first + point * step];
  const count = Math.ceil((report.order - first) / step);
  const stretch = Math.ceil((2 * count) / MAX_POINTS);
  const points: number[] = [];
  for (let start = 0; start < count; start += stretch) {
    let [low, high] = [start, start];
    for (let point = start + 1; point < Math.min(count, start + stretch); point++) {
      if (valueAt(point) < valueAt(low)) low = point;
      if (valueAt(point) >= valueAt(high)) high = point;
    }
    points.push(...new Set([Math.min(low, high), Math.max(low, high)]));
  }
  const spread = deviations?.read(selection.system * report.order, report.order);
  return {
    positions: points.map((point) => point + 1),
    values: points.map(valueAt),
    deviations: spread && points.map((point) => spread[first + point * step]),
  };
}

export function fieldOf(report: SolveReport, solution: ArraySource, selection: Selection): Field {
  const { blocks, size, order } = report;
  const column = readColumn(report, solution, selection);
  const [width, height] = [blocks, size].map((extent) => Math.min(extent, MAX_FIELD_SIDE));
  const values = new Float64Array(width * height).map((_, cell) => {
    const row =
      Math.floor(((cell % width) * blocks) / width) * size + Math.floor((Math.floor(cell / width) * size) / height);
    return row < order ? column[row] : NaN;
  });
  return { width, height, values };
}
