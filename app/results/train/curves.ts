import type { EpochRecord, LossRecord } from '../../../main/api/training';
import type { Series } from '../../ui/line-chart';

/** More points than a chart has pixels only slow it down. */
const MOST_POINTS = 2000;

/** A resumed run repeats the steps since its checkpoint; the later record of a step replaces the earlier. */
export function withoutRepeats<Record extends { step: number }>(records: readonly Record[]): Record[] {
  const kept: Record[] = [];
  for (const record of records) {
    while (kept.length > 0 && kept[kept.length - 1].step >= record.step) kept.pop();
    kept.push(record);
  }
  return kept;
}

/** The losses, averaged over runs of steps when there are many. */
export function lossCurve(records: readonly LossRecord[]): Pick<Series, 'x' | 'y'> {
  const steps = withoutRepeats(records);
  const span = Math.ceil(steps.length / MOST_POINTS) || 1;
  const runs = Array.from({ length: Math.ceil(steps.length / span) }, (_, at) =>
    steps.slice(at * span, (at + 1) * span),
  );
  return {
    x: runs.map((run) => run[run.length - 1].step),
    y: runs.map((run) => run.reduce((sum, { loss }) => sum + loss, 0) / run.length),
  };
}

export function validationCurve(
  records: readonly EpochRecord[],
  term: 'loss' | 'mean' | 'copy',
): Pick<Series, 'x' | 'y'> {
  const epochs = withoutRepeats(records).filter(({ validation }) => validation);
  return { x: epochs.map(({ step }) => step), y: epochs.map(({ validation }) => validation![term]) };
}

/** The largest relative difference between any run and the first, over the steps that both have made. */
export function largestDifference([reference = [], ...others]: readonly LossRecord[][]): number {
  const differences = others.flatMap((run) =>
    run.slice(0, reference.length).map(({ loss }, step) => Math.abs(loss / reference[step].loss - 1)),
  );
  return differences.reduce((most, difference) => Math.max(most, difference), 0);
}
