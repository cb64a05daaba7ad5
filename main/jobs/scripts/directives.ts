import { compressHostlist } from '../../cluster/hostlist';
import { atLeast } from '../../cluster/release';
import { formatCount } from '../../support/units';
import type { Group } from '../job';
import { JobError } from '../job-error';
import type { Component, Plan } from '../plan';
import { formatMemory, formatTime } from '../quantities';
import { sweepSize } from '../sweep';
import type { Lines } from './shell';

/** An option with its value, true for a flag, or undefined to leave it out. */
type Option = [name: string, value: string | number | true | undefined];

const SHAPE_OPTION = /^--(nodes|ntasks|ntasks-per-node|ntasks-per-gpu)=/;

/** sbatch has its own tokenizer, in which a backslash escapes the next character even inside quotes. */
function quoteForSbatch(value: string): string {
  return /^[\w@%+=,./[\]-][\w@%+=:,./[\]-]*$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

function formatOption([name, value]: Option): Lines {
  if (value === undefined) return [];
  if (value === true) return [`#SBATCH ${name}`];
  return [`#SBATCH ${name}${name.startsWith('--') ? '=' : ' '}${quoteForSbatch(String(value))}`];
}

function userOption(text: string): Option {
  const [, name, value] = /^(--[^\s=]+|-.)(?:=|\s+)?(.*)$/s.exec(text.trim())!;
  return [name!.replace(/["'\\#]/g, '\\$&'), value || (text.trim().endsWith('=') ? '' : true)];
}

/** These belong to the first component: a dependency written later would bind only the last. */
function jobOptions({ job, array }: Plan): Option[] {
  const points = sweepSize(job);
  const seconds = job.timeSeconds === undefined ? undefined : job.timeSeconds * (array ? 1 : points);
  return [
    ['--job-name', job.name],
    ['--time', seconds === undefined ? undefined : formatTime(seconds)],
    ['--account', job.account],
    ['--qos', job.qos],
    ['--dependency', job.dependencies.join(',') || undefined],
    ['--array', array ? `0-${points - 1}${job.sweepLimit ? `%${job.sweepLimit}` : ''}` : undefined],
    ...job.sbatch.map(userOption),
  ];
}

export function deviceRequest({ devices, gresType }: Component): string {
  return gresType ? `${gresType}:${devices}` : `${devices}`;
}

function deviceOptions(component: Component, hasGpuOptions: boolean): Option[] {
  const { devices, gresBinding, isPerTask } = component;
  if (devices === 0) return [];
  const request = deviceRequest(component);
  return [
    hasGpuOptions ? [isPerTask ? '--gpus-per-task' : '--gpus-per-node', request] : ['--gres', `gpu:${request}`],
    ['--gres-flags', gresBinding && `${gresBinding}-binding`],
  ];
}

function constraintOf(groups: Group[], { steering }: Component): string | undefined {
  const all = [...new Set(groups.flatMap((group) => group.constraint ?? []))];
  if (all.length <= 1) return all[0] ?? steering?.feature;
  return all.map((one) => (/^[^([]*\|/.test(one) ? `(${one})` : one)).join('&');
}

function componentOptions(plan: Plan, index: number): Option[] {
  const component = plan.components[index];
  const { nodes, tasks, memoryMiB, scratchMiB, steering, isPerTask } = component;
  const groups = component.groups.map((group) => plan.job.groups[group]);
  const own = [...plan.job.sbatch, ...groups.flatMap((group) => group.sbatch)];
  const setsThreads = own.some((option) => /^--(hint|ntasks-per-core|threads-per-core)/.test(option));
  // The srun of a user's own script starts as many tasks as the job has, so there the count must be exact.
  const isExact = plan.job.script !== undefined && groups.length === 1 && !plan.usesNecMpi;
  const total = isExact ? groups[0].processes : nodes.length * tasks;
  const shape: Option[] = [
    ['--nodes', isPerTask ? undefined : nodes.length],
    ['--ntasks', total],
    ['--ntasks-per-node', total === nodes.length * tasks && !isPerTask ? tasks : undefined],
  ];
  const cores: Option[] = [
    ['--cpus-per-task', component.coresPerTask],
    // A CPU is then a physical core on whichever node Slurm chooses.
    ['--threads-per-core', setsThreads ? undefined : 1],
  ];
  // A script's own srun and mpirun go by these options, so where it states some, no others are added.
  const ownShape = isExact ? groups[0].sbatch.filter((option) => SHAPE_OPTION.test(option)) : [];
  // --exclude carries over to later components.
  const inheritsExclude = plan.components[index - 1]?.groups.some((at) => plan.job.groups[at].exclude);
  return [
    ['--partition', component.partition],
    ...(ownShape.length > 0 ? ownShape.map(userOption) : shape),
    ...(ownShape.length > 0 && component.coresPerTask === 1 ? [] : cores),
    ...deviceOptions(component, plan.site.hasGpuOptions),
    ['--mem', memoryMiB === undefined ? undefined : formatMemory(memoryMiB)],
    ['--tmp', scratchMiB > 0 ? formatMemory(scratchMiB) : undefined],
    ['--constraint', constraintOf(groups, component)],
    ['--cores-per-socket', steering?.coresPerSocket],
    ['--exclude', groups.flatMap((group) => group.exclude ?? []).join(',') || (inheritsExclude ? '' : undefined)],
    ['--nodelist', groups.some((group) => group.nodelist) ? compressHostlist(nodes.map((n) => n.name)) : undefined],
    ['--exclusive', groups.some((group) => group.exclusive) || undefined],
    ...groups.flatMap((group) => group.sbatch.map(userOption)),
  ];
}

function describe(plan: Plan, index: number): Lines {
  const { groups, nodes, steering, isPerTask } = plan.components[index];
  const ranks = plan.segments.reduce((sum, segment) => sum + (segment.component === index ? segment.ranks : 0), 0);
  const names = groups.map((group) => plan.job.groups[group].name).join(', ');
  const where = isPerTask ? '' : ` on ${formatCount(nodes.length, 'node')}`;
  const why = steering ? ', kept off those that a later component needs' : '';
  return [`## ${names}: ${formatCount(ranks, 'rank')}${where}${why}`];
}

export function directivesOf(plan: Plan): Lines {
  const format = (options: Option[]): Lines => {
    // An option of the user's own replaces the generated one.
    const lines = [...new Map(options.filter(([, value]) => value !== undefined))].flatMap(formatOption);
    const misread = lines.find((line) => /hetjob|packjob/i.test(line));
    if (misread && !atLeast(plan.site.release, '21.08')) {
      const cause = `Slurm ${plan.site.release} takes any directive with "hetjob" or "packjob" in it for a separator`;
      throw new JobError(`${cause}, so "${misread}" cannot be expressed. Change that value.`);
    }
    return lines;
  };
  return [
    ...format(jobOptions(plan)),
    ...plan.components.flatMap((_, index) => [
      ...(index > 0 ? ['#SBATCH hetjob'] : []),
      ...describe(plan, index),
      ...format(componentOptions(plan, index)),
    ]),
  ];
}
