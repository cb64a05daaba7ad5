import type { SolveSummary } from '../../../main/api/solver';
import { formatBytes, formatDuration } from '../../../main/support/units';
import type { Stat } from '../../ui/StatList.vue';
import { formatInteger, formatValue } from '../../ui/format';

export function statsOf(summary: SolveSummary): Stat[] {
  const { solved, failed, blocks, blockSize, precision, fewDigits } = summary;
  const batch: Stat[] =
    solved + failed > 1
      ? [
          {
            label: 'Solved',
            value: `${formatInteger(solved)} of ${formatInteger(solved + failed)}`,
            tone: failed ? 'error' : 'good',
          },
        ]
      : [];
  return [
    ...batch,
    {
      label: 'Backward error',
      value: summary.backwardError.toExponential(1),
      hint: 'The relative change to the matrix and right-hand side for which the solution is exact',
      tone: 'good',
    },
    {
      label: 'Condition',
      value: summary.conditionEstimate.toExponential(1),
      hint: `An estimate in the 1-norm${fewDigits ? `. ${precision} may give fewer than three correct digits` : ''}`,
      tone: fewDigits ? 'warning' : undefined,
    },
    { label: 'Log-determinant', value: formatValue(summary.logDeterminant), hint: String(summary.logDeterminant) },
    { label: 'Blocks × size', value: `${formatValue(blocks)} × ${blockSize}` },
    { label: 'Factor', value: formatDuration(summary.factorMs), hint: `${summary.device}, ${precision}` },
    { label: 'Solve', value: formatDuration(summary.solveMs), hint: `${summary.device}, ${precision}` },
    { label: 'Memory', value: formatBytes(summary.peakBytes), hint: 'On the device, the dense blocks included' },
  ];
}
