import { z } from 'zod';

export const WORKLOAD_KINDS = ['solve', 'simulate', 'train'] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];
export type WorkloadSettings = { kind: WorkloadKind } & Record<string, unknown>;

/** Whether a workload is given time to write a checkpoint before it is stopped. */
export function writesCheckpoints(kind: string): boolean {
  return kind === 'train' || kind === 'simulate';
}

const modules = import.meta.glob<z.ZodObject>('./*/settings.ts', { eager: true, import: 'settings' });

/** Each workload's own schema, by kind. */
export const workloadSchemas = new Map(
  Object.values(modules).map((schema) => [[...(schema.shape.kind as z.ZodLiteral<WorkloadKind>).values][0], schema]),
);

/** The `workload` of a job's group. */
export const workloadSettings = z.discriminatedUnion('kind', [...workloadSchemas.values()] as [
  z.ZodObject,
]) as unknown as z.ZodType<WorkloadSettings, WorkloadSettings>;

export type FileRole = 'input' | 'output';
type FileMapper = (path: string, role: FileRole, key: string) => string;

/**
 * A copy of `settings` with each file's path replaced. A schema marks such keys with `.meta({file: ROLE})`, and adds
 * `selector: true` when the path may be followed by `:NAME`, which is kept.
 */
export function mapFiles(settings: WorkloadSettings, replace: FileMapper): WorkloadSettings {
  return mapValue(workloadSchemas.get(settings.kind), settings, '', replace) as WorkloadSettings;
}

function mapValue(schema: z.core.$ZodType | undefined, value: unknown, key: string, replace: FileMapper): unknown {
  if (schema === undefined || value === undefined || value === null) return value;
  const meta = z.globalRegistry.get(schema);
  if (meta?.file !== undefined && typeof value === 'string') {
    const selector = (meta.selector === true && /(?<=..):[^:/\\]+$/.exec(value)?.[0]) || '';
    return replace(value.slice(0, value.length - selector.length), meta.file as FileRole, key) + selector;
  }
  if (schema instanceof z.ZodObject) {
    const entries = Object.entries(value).map(([name, child]) => [
      name,
      mapValue(schema.shape[name] as z.ZodType | undefined, child, key ? `${key}.${name}` : name, replace),
    ]);
    return Object.fromEntries(entries);
  }
  return mapValue((schema._zod.def as { innerType?: z.core.$ZodType }).innerType, value, key, replace);
}
