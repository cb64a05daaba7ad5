import { z } from 'zod';
import { LAUNCHERS } from '../cluster/model';
import { workloadSchemas } from '../workloads/settings';
import { ALLOCATIONS, GPU_TYPES } from './job';
import { groupKeys, jobKeys } from './schema';

/**
 * How a value is typed: "number" also takes text such as "1/3"; "words" is a list written as in a shell; "pairs" is
 * NAME=VALUE words; "sweep" is NAME=A,B,C words; "lines" is a list with an entry on each line; "json" is
 * anything else.
 */
export type FieldKind = 'text' | 'file' | 'number' | 'flag' | 'choice' | 'words' | 'pairs' | 'sweep' | 'lines' | 'json';

export interface Field {
  /** From the job, group or workload. */
  path: string[];
  label: string;
  kind: FieldKind;
  hint?: string;
  /** The default, or an example. */
  placeholder?: string;
  options?: readonly (string | number | boolean)[];
  /** Shown only on request, unless it has a value. */
  advanced?: boolean;
}

export interface Forms {
  job: Field[];
  program: Field[];
  resources: Field[];
  workloads: Record<string, Field[]>;
}

type Entry = [label: string, kind: FieldKind | readonly string[], placeholder?: string];

function fieldsOf<Key extends string>(
  schemas: Record<Key, z.ZodType>,
  usual: Partial<Record<NoInfer<Key>, Entry>>,
  advanced: Partial<Record<NoInfer<Key>, Entry>> = {},
): Field[] {
  return Object.entries<Entry>({ ...usual, ...advanced } as Record<string, Entry>).map(
    ([key, [label, kind, placeholder]]) => ({
      path: [key],
      label,
      hint: schemas[key as Key].description,
      placeholder,
      advanced: key in advanced,
      ...(typeof kind === 'string' ? { kind } : { kind: 'choice', options: kind }),
    }),
  );
}

type Schema = z.core.JSONSchema.JSONSchema;

function kindOf(schema: Schema): Pick<Field, 'kind' | 'options'> {
  const { type, items, enum: options } = (schema.anyOf?.find((one) => one.type !== 'null') ?? schema) as Schema;
  if (options) return { kind: 'choice', options: options as Field['options'] };
  if (type === 'boolean') return { kind: 'choice', options: [true, false] };
  if (schema.file === 'input') return { kind: 'file' };
  if ((items as Schema | undefined)?.type === 'string') return { kind: 'lines' };
  if (type === 'number' || type === 'integer' || schema.anyOf) return { kind: type === 'array' ? 'json' : 'number' };
  return { kind: type === 'string' ? 'text' : 'json' };
}

const SPELLED_OUT: Record<string, string> = { dt: 'Time step', out: 'Output file', rhs: 'Right-hand side' };

function workloadFields({ properties = {}, required = [] }: Schema, prefix: string[] = []): Field[] {
  return Object.entries(properties as Record<string, Schema>).flatMap(([key, schema]): Field[] => {
    const path = [...prefix, key];
    if (path.join() === 'kind') return [];
    if (schema.properties) return workloadFields(schema, path);
    const words = path
      .join(': ')
      .replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase();
    const fallback = schema.default ?? undefined;
    return [
      {
        path,
        label: SPELLED_OUT[key] ?? words[0].toUpperCase() + words.slice(1),
        hint: schema.description,
        placeholder: Array.isArray(fallback) ? schema.description : fallback?.toString(),
        advanced:
          !required.includes(key) && (prefix.length > 0 || !/^(out|steps|device|case|grid|overrides|rhs)$/.test(key)),
        ...kindOf(schema),
      },
    ];
  });
}

/** The fields of the designer. Hints come from the job's schema, and a workload's whole form from its own. */
export function forms(): Forms {
  const workloads = [...workloadSchemas].map(([kind, schema]) => [
    kind,
    workloadFields(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })),
  ]);
  return {
    job: fieldsOf(
      jobKeys,
      { name: ['Job name', 'text'], time: ['Time limit', 'text', 'HH:MM:SS'] },
      {
        account: ['Account', 'text'],
        qos: ['QOS', 'text'],
        launcher: ['Launcher', LAUNCHERS],
        allocation: ['Allocation', ALLOCATIONS],
        stage: ['Files to stage', 'words'],
        dependencies: ['Wait for jobs', 'words', 'afterok:123'],
        sweep: ['Sweep', 'sweep', 'seed=1,2,3'],
        sweep_limit: ['Points at once', 'number'],
        mpi_plugin: ['MPI plugin', 'text', 'pmix'],
        sbatch: ['More sbatch options', 'words', '--mail-type=END'],
        oversubscribe: ['Share cores on this machine', 'flag'],
      },
    ),
    program: fieldsOf(groupKeys, {
      executable: ['Executable', 'file', './program'],
      arguments: ['Arguments', 'words'],
    }),
    resources: fieldsOf(
      groupKeys,
      {
        processes: ['Processes', 'number', '1'],
        process_type: ['Process type', ['MPI', 'POSIX']],
        cores_per_process: ['Cores each', 'number', '1'],
        nodes: ['or share of a node', 'number'],
        gpus_per_process: ['Devices each', 'number', '0'],
        gpu_type: ['Device type', GPU_TYPES],
      },
      {
        name: ['Group name', 'text'],
        thread_type: ['Thread type', ['OpenMP', 'POSIX']],
        gres_type: ['Device model', 'text'],
        ve_mode: ['VE mode', ['native', 'offload']],
        host_cores_per_device: ['Host cores per VE', 'number'],
        mem_per_process: ['Memory each', 'number'],
        mem_per_node: ['or memory per node', 'number'],
        processes_per_node: ['Most per node', 'number'],
        partition: ['Partition', 'text'],
        constraint: ['Constraint', 'text'],
        nodelist: ['Only these nodes', 'text'],
        exclude: ['Not these nodes', 'text'],
        environment: ['Environment', 'pairs', 'NAME=value'],
        modules: ['Modules', 'words'],
        exclusive: ['Exclusive nodes', 'flag'],
      },
    ),
    workloads: Object.fromEntries(workloads),
  };
}
