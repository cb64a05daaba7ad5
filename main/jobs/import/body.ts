import { split } from 'shlex';
import type { Keys } from './resources';

/** Words in which the shell expands nothing. */
const LITERAL_WORDS = /^(?:[\w\P{ASCII}@%+=:,./ \t-]|'[^']*'|"[^"$`\\]*")*$/u;
/** A line that starts with one of these does more than start one program. */
const NOT_A_PROGRAM =
  /^(-|\w+=|(s?mpirun|mpiexec|time|exec|source|cd|set|unset|ulimit|umask|eval|exit|wait|ml|conda|[.:])$)/;

function programsOf(words: string[]): string[][] {
  if (words[0] !== 'srun') return [words];
  const programs: string[][] = [[]];
  for (const word of words.slice(1)) {
    const current = programs.at(-1)!;
    if (word === ':') programs.push([]);
    else if (current.length > 0 || word !== `--het-group=${programs.length - 1}`) current.push(word);
  }
  return programs;
}

/**
 * Each group's program, when the body only loads modules, sets variables and then starts one program per component.
 * Anything else would change its meaning if it were taken apart.
 */
export function programKeys(body: string, groups: Keys[]): Keys[] | undefined {
  const lines = body
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => !/^\s*(#|$)/.test(line));
  if (lines.length === 0 || lines.some((line) => line.length > 10_000 || !LITERAL_WORDS.test(line))) return undefined;
  const commands = lines.map((line) => split(line));
  const launch = commands.pop()!;
  const modules: string[] = [];
  const environment: [string, string][] = [];
  for (const [command, ...words] of commands) {
    if (command === 'module' && words[0] === 'load') modules.push(...words.slice(1));
    else if (command !== 'export' || !words.every((word) => /^[A-Za-z_]\w*=/.test(word))) return undefined;
    else environment.push(...words.map((word) => word.split(/=(.*)/s, 2) as [string, string]));
  }
  // A group's variables reach its ranks, but not the srun that starts them.
  if (environment.some(([name]) => /^(SLURM|SRUN|PMIX?)_/.test(name))) return undefined;
  const programs = programsOf(launch);
  const hasSeveralRanks = groups.length > 1 || groups[0].processes !== 1;
  if (programs.length !== groups.length || (hasSeveralRanks && launch[0] !== 'srun')) return undefined;
  if (programs.some(([program]) => !program || NOT_A_PROGRAM.test(program) || /^(module|export)$/.test(program))) {
    return undefined;
  }
  return programs.map(([executable, ...rest], index) => ({
    executable,
    arguments: rest,
    modules,
    environment: environment.length > 0 ? Object.fromEntries(environment) : undefined,
    process_type: hasSeveralRanks ? 'MPI' : undefined,
    // What srun starts runs on the host.
    ve_mode: hasSeveralRanks && groups[index].gpu_type === 'VE' ? 'offload' : undefined,
  }));
}
