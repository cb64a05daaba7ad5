import type { Run } from '../../../main/api/runs';
import type { PointRun } from '../../../main/api/sweeps';
import { formatDuration } from '../../../main/support/units';
import { stateOf } from '../../runs/describe';
import type { Column } from '../../ui/data-table';
import { formatRounded } from '../../ui/format';

type Figure = [key: string, label: string, unit?: 'ms' | 's'];

/** What tells points apart, by its key in the workload's summary. */
const FIGURES: Record<NonNullable<Run['sweep']>['kind'], Figure[]> = {
  solve: [
    ['backwardError', 'Backward error'],
    ['conditionEstimate', 'Condition'],
    ['factorMs', 'Factor', 'ms'],
    ['solveMs', 'Solve', 'ms'],
  ],
  simulate: [
    ['steps', 'Steps'],
    ['massDrift', 'Mass drift'],
    ['seconds', 'Time', 's'],
  ],
  train: [
    ['loss', 'Training loss'],
    ['validationLoss', 'Validation'],
    ['seconds', 'Time', 's'],
  ],
};

export const indexOf = ({ id }: PointRun): number => Number(id.split('/')[1]);

function figureColumn([key, label, unit]: Figure): Column<PointRun> {
  const value = ({ summary }: PointRun): number | undefined => summary?.[key] as number | undefined;
  const format = (figure: number): string =>
    unit ? formatDuration(unit === 's' ? 1000 * figure : figure) : formatRounded(figure, 4);
  const text = (point: PointRun): string => (value(point) === undefined ? '' : format(value(point)!));
  return { id: key, label, unit, numeric: true, value, text };
}

/** A parameter whose values are all numbers sorts as numbers do, so that 1e-3 comes before 0.01. */
function parameterColumn([name, values]: [string, string[]]): Column<PointRun> {
  const numeric = values.every((value) => value.trim() !== '' && Number.isFinite(Number(value)));
  const text = (point: PointRun): string => point.values[name];
  return { id: `{{${name}}}`, label: name, text, value: (point) => (numeric ? Number(text(point)) : text(point)) };
}

export function pointColumns({ kind, values }: NonNullable<Run['sweep']>): Column<PointRun>[] {
  return [
    { id: 'point', label: 'Point', value: indexOf, width: '64px' },
    ...Object.entries(values).map(parameterColumn),
    { id: 'state', label: 'State', value: (point) => stateOf(point).label, width: '80px' },
    ...FIGURES[kind].map(figureColumn),
  ];
}
