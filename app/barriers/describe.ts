import type { Plan } from '../../main/api/graph';

function viewName({ views, storages }: Plan, view: number): string {
  return views[view].name ?? storages[views[view].storage].name;
}

/** Such as "a, t3 → b". */
export function operandsOf(plan: Plan, dispatch: number): string {
  const names = (views: number[]): string => views.map((view) => viewName(plan, view)).join(', ');
  const { inputs, outputs } = plan.dispatches[dispatch];
  return `${names(inputs)} → ${names(outputs)}`.trim();
}
