import { computed, type ComputedRef, type Ref } from 'vue';
import type { Run } from '../../../main/api/runs';
import type { SolveReport } from '../../../main/api/solver';
import { type Absence, useRun } from '../../runs/use-run';
import { api } from '../../ui/api';
import { useQuery } from '../../ui/use-query';

export interface FollowedSolve {
  run: Ref<Run | undefined>;
  report: Ref<SolveReport | undefined>;
  /** What to show while there is no report. */
  absence: ComputedRef<Absence>;
}

export function useSolveReport(getId: () => string): FollowedSolve {
  const { id, run, absence: absenceOf, resultVersion } = useRun(getId);
  const written = resultVersion('solver/report.json');
  const query = useQuery((signal) => (written.value ? api.solver.report({ id: id.value }, { signal }) : undefined));
  const absence = computed((): Absence => {
    if (query.error.value) return { kind: 'error', title: 'The results cannot be read', detail: query.error.value };
    return written.value ? { kind: 'loading', title: 'Reading the solution' } : absenceOf('a solution');
  });
  return { run, report: query.data, absence };
}
