import { computed, type ComputedRef, type Ref } from 'vue';
import type { Run } from '../../../main/api/runs';
import type { SolveReport } from '../../../main/api/solver';
import { useRun } from '../../runs/use-run';
import { api } from '../../ui/api';
import { useQuery } from '../../ui/use-query';

interface Absence {
  kind: 'empty' | 'loading' | 'error';
  title: string;
  detail?: string;
}

export interface FollowedSolve {
  run: Ref<Run | undefined>;
  report: Ref<SolveReport | undefined>;
  /** What to show while there is no report. */
  absence: ComputedRef<Absence>;
}

export function useSolveReport(getId: () => string): FollowedSolve {
  const { id, run, error, resultVersion } = useRun(getId);
  const written = resultVersion('solver/report.json');
  const query = useQuery((signal) => (written.value ? api.solver.report({ id: id.value }, { signal }) : undefined));
  const absence = computed((): Absence => {
    const detail = error.value ?? query.error.value;
    if (detail) return { kind: 'error', title: 'The results cannot be read', detail };
    const state = run.value?.state ?? 'pending';
    if (state === 'pending' || state === 'running' || written.value)
      return { kind: 'loading', title: 'Waiting for the solution' };
    return { kind: 'empty', title: 'There is no solution', detail: run.value?.reason ?? 'The log says why.' };
  });
  return { run, report: query.data, absence };
}
