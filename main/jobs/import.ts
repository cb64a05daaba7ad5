import { Document } from 'yaml';
import { UserError } from '../support/errors';
import { programKeys } from './import/body';
import { readBatchScript, type BatchScript, type Option } from './import/header';
import { OptionSet } from './import/options';
import { groupOf, type Keys } from './import/resources';
import { readJob } from './parse';
import { jobKeys } from './schema';

/** Options that Slurm carries from one component to the next, so that repeating them says nothing. */
const CARRIED = new Set(['job-name', 'time', 'account', 'qos', 'dependency', 'output', 'error', 'export', 'chdir']);
/** Options that describe one component and not the job. */
const OF_COMPONENT = /^--(nodes|ntasks|cpus|gpu|gres|mem|over|exclusive|hint|threads|sockets|cores|distribution|tmp)/;

function withoutEmpty(keys: Keys): Keys {
  const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => !isEmpty(value)));
}

/** Each component with the --mem and --exclude that it inherits, and without what it merely repeats. */
function resolveCarrying(components: Option[][]): OptionSet[] {
  const carried = new Map<string, string | undefined>();
  return components.map((options) => {
    const own = options.filter(({ name, value }) => !CARRIED.has(name) || carried.get(name) !== value);
    const statesMemory = options.some(({ name }) => /^mem($|-per-)/.test(name));
    const inherited = [...(statesMemory ? [] : ['mem']), 'exclude']
      .filter((name) => carried.has(name))
      .map((name) => ({ name, value: carried.get(name) }));
    for (const { name, value } of options) carried.set(name, value);
    return new OptionSet([...inherited, ...own]);
  });
}

function takeJobKeys(options: OptionSet): Keys {
  const take = (name: string, key: keyof typeof jobKeys, read = (value: string): unknown => value): Keys => ({
    [key]: options.take(name, (value) => (jobKeys[key].safeParse(read(value)).success ? read(value) : undefined)),
  });
  return {
    ...take('job-name', 'name'),
    ...take('time', 'time'),
    ...take('account', 'account'),
    ...take('qos', 'qos'),
    ...take('dependency', 'dependencies', (value) => value.split(',')),
  };
}

/** The body as bash runs it, whatever its own interpreter and options were. */
function scriptOf({ interpreter = 'bash', body }: BatchScript): string {
  if (body === '') return '';
  const shell = /(?:^|[/\s])(?:ba|da)?sh((?:\s+-[eux]+)*)$/.exec(interpreter);
  if (shell) return `${shell[1] && `set${shell[1]}\n`}${body}\n`;
  // With exec, the signals that --signal=B: sends reach the body's own traps.
  return `exec ${interpreter} /dev/fd/3 3<< 'END_OF_SCRIPT'\n${body}\nEND_OF_SCRIPT\n`;
}

/** Each group's program, if a generated launch would give it all that the script's own did. */
function programsIn({ interpreter = 'sh', components, body }: BatchScript): Keys[] | undefined {
  const options = resolveCarrying(components);
  const groups = options.map((own) => groupOf(own, false));
  const hasOpenShape = options.some((own) => own.rest().some((option) => /^--(nodes|ntasks|cpus-per)/.test(option)));
  const usesWholeNode = groups.some((group) => group.exclusive && group.processes === 1 && !group.cores_per_process);
  const isShell = /(^|[/\s])(ba|da)?sh$/.test(interpreter);
  return isShell && !hasOpenShape && !usesWholeNode ? programKeys(body, groups) : undefined;
}

/** A job file for an sbatch script. Directives without a key stay under `sbatch`, and commands under `script`. */
export function importScript(text: string, file: string): string {
  if (text.includes('\0')) throw new UserError(`${file} has NUL bytes, which sbatch refuses. Save it as UTF-8 text.`);
  const batch = readBatchScript(text, file);
  const programs = programsIn(batch);
  const components = resolveCarrying(batch.components);
  const job = takeJobKeys(components[0]);
  const groups = components.map((options) => groupOf(options, !programs && batch.body !== ''));
  const belongsToJob = (option: string, index: number): boolean => index === 0 && !OF_COMPONENT.test(option);

  const keys = withoutEmpty({
    ...job,
    sbatch: components[0].rest().filter((option) => belongsToJob(option, 0)),
    groups: groups.map((group, index) => {
      const sbatch = components[index].rest().filter((option) => !belongsToJob(option, index));
      return withoutEmpty({ ...programs?.[index], ...group, sbatch });
    }),
    script: programs ? undefined : scriptOf(batch),
  });
  const document = new Document(keys, { aliasDuplicateObjects: false });
  const inBody = programs ? batch.body.split('\n').filter((line) => /^\s*#/.test(line)) : [];
  const countsThreads =
    groups.some((group) => group.cores_per_process) && !/threads-per-core=1|nomultithread/.test(text);
  const comments = [
    ...(countsThreads
      ? [' CPUs per task became physical cores. Halve them if the script counted hardware threads.']
      : []),
    ...(programs && groups.some((group) => group.gpus_per_process && group.processes !== 1)
      ? [' Each rank now sees only its own devices, numbered from 0.']
      : []),
    ...[...batch.comments, ...inBody].map((comment) => comment.trim().slice(1)),
  ];
  document.commentBefore = comments.join('\n') || null;
  const written = document.toString({ lineWidth: 0 });
  const { problems } = readJob(written, file);
  if (problems) throw new UserError(`${file} cannot be expressed as a job: ${problems[0].message}`);
  return written;
}
