import type { Plan, PolicyOutcome, ProgramRun } from '../../main/api/graph';
import { formatBytes, formatDuration } from '../../main/support/units';
import type { Column } from '../ui/data-table';
import { operandsOf } from './describe';
import { POLICIES } from './policies';

const SHOWN_VALUES = 64;

const about = ({ policy }: PolicyOutcome): (typeof POLICIES)[number] => POLICIES.find(({ value }) => value === policy)!;

export const POLICY_COLUMNS: Column<PolicyOutcome>[] = [
  { id: 'policy', label: 'Policy', width: '96px', value: (row) => about(row).label },
  { id: 'barriers', label: 'Barriers', width: '64px', numeric: true, value: ({ barriers }) => barriers },
  { id: 'missed', label: 'Missed', width: '60px', numeric: true, value: ({ missed }) => missed },
  {
    id: 'arena',
    label: 'Arena',
    unit: 'bytes',
    width: '70px',
    numeric: true,
    value: ({ arenaBytes }) => arenaBytes,
    text: ({ arenaBytes }) => formatBytes(arenaBytes),
  },
  { id: 'rule', label: 'Rule', value: (row) => about(row).hint },
];

/** Rows are the indices of dispatches. */
export function dispatchColumns(plan: Plan): Column<number>[] {
  const { dispatches, milliseconds } = plan;
  const columns: (Column<number> | false | undefined)[] = [
    { id: 'index', label: '#', width: '48px', numeric: true, value: (i) => i + 1 },
    { id: 'level', label: 'Level', width: '52px', numeric: true, value: (i) => dispatches[i].level },
    { id: 'operation', label: 'Operation', value: (i) => dispatches[i].operation },
    dispatches.some(({ scope }) => scope) && { id: 'scope', label: 'Part of', value: (i) => dispatches[i].scope },
    { id: 'operands', label: 'Operands', width: 'minmax(70px, 2fr)', value: (i) => operandsOf(plan, i) },
    milliseconds && {
      id: 'time',
      label: 'Time',
      unit: 'ms',
      width: '70px',
      numeric: true,
      value: (i) => milliseconds[i],
      text: (i) => formatDuration(milliseconds[i]),
    },
  ];
  return columns.flatMap((column) => column || []);
}

export const VALUE_COLUMNS: Column<NonNullable<ProgramRun['tensors']>[number]>[] = [
  { id: 'name', label: 'Tensor', width: '90px', value: ({ name }) => name },
  { id: 'shape', label: 'Shape', width: '90px', value: ({ shape }) => shape.join(' × ') },
  {
    id: 'values',
    label: 'Values, row-major',
    value: ({ values }) => (values.length === 1 ? Number(values[0]) : values.join(' ')),
    text: ({ values }) => Array.from(values.subarray(0, SHOWN_VALUES), (value) => +value.toPrecision(7)).join(', '),
  },
];
