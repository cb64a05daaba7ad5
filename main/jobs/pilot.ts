import { z } from 'zod';
import { choice, count, memory, oneOrMore, ratio, text } from './fields';
import { GPU_TYPES } from './job';
import type { KeyPath } from './job-error';

export const processType = choice(['MPI', 'POSIX', 'Serial', 'fork', '']);
export const threadType = choice(['OpenMP', 'POSIX', '']);

const staged = z.union([text, z.object({ source: text }).transform(({ source }) => source)]);

/** The other names of a group's keys: RADICAL-Pilot's current ones, and those of its old compute-unit description. */
export const pilotKeys = {
  ranks: count(),
  ranks_per_node: count(),
  cores_per_rank: count(),
  gpus_per_rank: ratio,
  threading_type: threadType,
  mem_per_rank: memory,
  lfs_per_rank: memory,
  use_mpi: z.boolean(),
  uid: text,
  input_staging: oneOrMore(staged),
  cpu_processes: count(),
  cpu_threads: count(),
  cpu_process_type: processType,
  cpu_thread_type: threadType,
  gpu_processes: ratio,
  gpu_process_type: choice([...GPU_TYPES, 'MPI', 'POSIX', '']),
  gpu_thread_type: choice([...GPU_TYPES, 'OpenMP', 'POSIX', '']),
  gpu_threads: count(0),
  cores: count(),
  mpi: z.boolean(),
};

/** The keys that are only spelt differently, by RFC 7's name. */
export const SYNONYMS = {
  name: ['uid'],
  processes: ['ranks', 'cpu_processes'],
  processes_per_node: ['ranks_per_node'],
  cores_per_process: ['cores_per_rank', 'cpu_threads'],
  gpus_per_process: ['gpus_per_rank', 'gpu_processes'],
  process_type: ['cpu_process_type'],
  thread_type: ['threading_type', 'cpu_thread_type'],
  mem_per_process: ['mem_per_rank'],
  lfs_per_process: ['lfs_per_rank'],
} as const;

/** The path of a group's key as the file spells it. */
export function spellingIn(file: unknown, path: KeyPath): KeyPath {
  const [top, index, key] = path;
  if (top !== 'groups' || path.length !== 3 || !Object.hasOwn(SYNONYMS, key!)) return path;
  const group = (file as { groups?: Record<string, unknown>[] } | null)?.groups?.[Number(index)];
  const spelling = [key!, ...SYNONYMS[key as keyof typeof SYNONYMS]].find((name) => group?.[name] !== undefined);
  return [top, index!, spelling ?? key!];
}
