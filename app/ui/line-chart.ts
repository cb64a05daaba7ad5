import uPlot from 'uplot';
import { formatValue } from './format';
import type { Palette } from './palette';

export interface Series {
  label: string;
  /** Increasing. Each series has its own. */
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  /** An index into the palette's series; by default, the series' own. */
  color?: number;
  style?: 'line' | 'dashed' | 'points' | 'marked' | 'none';
  /** Shades down to the series with this index, as for an error band. */
  fillTo?: number;
  /** Left out of the legend. */
  unlisted?: boolean;
}

export interface ChartSpec {
  /** With its unit, as in "Time (h)". */
  xLabel: string;
  yLabel: string;
  logY?: boolean;
}

/** The power of ten in which a linear axis is drawn. uPlot finds no ticks for values that are far from one. */
export function unitOf(series: readonly Series[]): number {
  let most = 0;
  for (const { y } of series) {
    for (let at = 0; at < y.length; at++) if (Number.isFinite(y[at])) most = Math.max(most, Math.abs(y[at]));
  }
  const power = Math.floor(Math.log10(most));
  return most > 0 && Math.abs(power) > 9 ? Number(`1e${power}`) : 1;
}

export function chartData(series: readonly Series[], logY = false, unit = 1): uPlot.AlignedData {
  const drawable = (y: number): number | null => (Number.isFinite(y) && (!logY || y > 0) ? y / unit : null);
  const tables = series.map(({ x, y }): uPlot.AlignedData => [Array.from(x), Array.from(y, drawable)]);
  return tables.length ? uPlot.join(tables) : [[]];
}

/** To one digit. uPlot would go up to a power of ten, which can leave half of the chart empty. */
function logRange(_: uPlot, low: number, high: number): uPlot.Range.MinMax {
  const widened = (value: number, round: (digits: number) => number): number => {
    const unit = 10 ** Math.floor(Math.log10(value));
    return Number((round(value / unit) * unit).toPrecision(1));
  };
  return low > 0 ? [widened(low, Math.floor), widened(1.01 * high, Math.ceil)] : [0.1, 1];
}

export function chartOptions(
  spec: ChartSpec,
  series: readonly Series[],
  palette: Palette,
  yUnit: number,
): Omit<uPlot.Options, 'width' | 'height'> {
  const colorOf = (index: number): string => palette.series(series[index].color ?? index);
  const axis = (label: string, size: number, unit: number): uPlot.Axis => ({
    label,
    size,
    // A large chart gets wider steps, rather than a wall of numbers.
    space: (_, index, _low, _high, length) => Math.max(index === 0 ? 60 : 30, length / 16),
    labelSize: 18,
    font: palette.font,
    labelFont: palette.font,
    stroke: palette.muted,
    grid: { stroke: `${palette.border}80`, width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => (tick == null ? '' : formatValue(tick * unit))),
  });
  const line = ({ label, x, style = 'line' }: Series, index: number): uPlot.Series => ({
    label,
    stroke: colorOf(index),
    width: style === 'points' || style === 'none' ? 0 : 1.5,
    dash: style === 'dashed' ? [5, 4] : undefined,
    points: { show: style === 'points' || style === 'marked', size: x.length > 200 ? 3 : 6, fill: colorOf(index) },
  });
  return {
    legend: { show: false },
    padding: [8, 30, 0, 0],
    scales: { x: { time: false }, y: spec.logY ? { distr: 3, range: logRange } : {} },
    axes: [axis(spec.xLabel, 22, 1), axis(spec.yLabel, 54, yUnit)],
    series: [{}, ...series.map(line)],
    bands: series.flatMap(({ fillTo }, index): uPlot.Band[] =>
      fillTo === undefined ? [] : [{ series: [index + 1, fillTo + 1], fill: `${colorOf(index)}40` }],
    ),
  };
}
