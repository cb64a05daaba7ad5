import type { Job } from './job';

/** The indices of an array that the job asks for under `sbatch`, such as "1-9:2,15%4". */
export function ownArray({ sbatch, groups }: Job): string | undefined {
  const options = [...sbatch, ...groups.flatMap((group) => group.sbatch)];
  return options.flatMap((option) => /^(?:--array[=\s]|-a)\s*(.*)/.exec(option)?.[1] ?? []).at(-1);
}

/** The most that MaxArraySize allows. */
const MAX_INDEX = 4_000_000;

/** How many tasks Slurm makes of these indices. Ranges may overlap. */
export function countTasks(indices: string): number {
  const taken = new Uint8Array(MAX_INDEX + 1);
  for (const [, first, last = first, step = '1'] of indices.split('%')[0].matchAll(/(\d+)(?:-(\d+)(?::(\d+))?)?/g)) {
    for (let index = +first; index <= Math.min(+last, MAX_INDEX); index += +step || 1) taken[index] = 1;
  }
  return taken.reduce((total, one) => total + one, 0);
}
