import type { Job } from './job';

/** A value for each parameter. */
export type Point = Record<string, string>;

export const PLACEHOLDER = /\{\{\s*([A-Za-z_]\w*)\s*\}\}/g;
/** A parameter's value reaches the ranks in the variable of its name after this. */
export const SWEEP_PREFIX = 'SWEEP_';

export function sweepSize(job: Pick<Job, 'sweep'>): number {
  return Object.values(job.sweep).reduce((size, values) => size * values.length, 1);
}

/** The last parameter varies fastest. */
export function pointsOf({ sweep }: Pick<Job, 'sweep'>): Point[] {
  return Object.entries(sweep).reduce<Point[]>(
    (points, [name, values]) => points.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

export function textAt(template: string, point: Point): string {
  return template.replace(PLACEHOLDER, (all, name: string) => (Object.hasOwn(point, name) ? point[name] : all));
}

function typed(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** A workload's settings at a point. A value that is only a placeholder may become a number or a flag. */
export function settingsAt(template: unknown, point: Point): unknown {
  if (Array.isArray(template)) return template.map((item) => settingsAt(item, point));
  if (typeof template === 'object' && template !== null) {
    return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, settingsAt(value, point)]));
  }
  if (typeof template !== 'string') return template;
  const text = textAt(template, point);
  return template.match(PLACEHOLDER)?.[0] === template ? typed(text) : text;
}
