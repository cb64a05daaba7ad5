import type { Group } from './job';
import { JobError } from './job-error';
import type { Plan } from './plan';
import { directivesOf } from './scripts/directives';
import { HELPERS, type Helper } from './scripts/helpers';
import { launchWithMpirun } from './scripts/mpirun';
import { launchWithNecMpi } from './scripts/nec';
import { launchesOf, rankFunction, type Launch, type Launching } from './scripts/rank-function';
import { paragraphs, quote, type Lines } from './scripts/shell';
import { launchWithSrun } from './scripts/srun';
import { overSweep } from './scripts/sweep';

export interface ScriptOptions {
  /** The command that starts the built-in workload of the group at this position. */
  worker?: (group: number) => string[];
  /** Where the script changes to first. */
  directory?: string;
}

/** What shellcheck says of quoted text that only looks like shell syntax. */
const LITERAL_TEXT =
  '# shellcheck disable=SC1003,SC1112,SC2016,SC2026,SC2054,SC2088,SC2089,SC2090 # Quoted text is literal.';

function commandOf(group: Group, index: number, { worker }: ScriptOptions): string[] {
  if (group.executable !== undefined) return [group.executable, ...group.arguments];
  if (group.workload && worker) return worker(index);
  throw new JobError(`Group "${group.name}" has nothing to run. Give it an executable or a workload.`, [
    'groups',
    index,
  ]);
}

/** The launcher itself may come from a module, so the batch script loads those that all groups begin with. */
function commonModules([first, ...others]: Group[]): string[] {
  const end = first!.modules.findIndex((name, index) => others.some((group) => group.modules[index] !== name));
  return end < 0 ? first!.modules : first!.modules.slice(0, end);
}

function launchingFor(plan: Plan, launches: Launch[], helpers: Helper[]): Launching {
  if (plan.usesNecMpi) return launchWithNecMpi(plan, launches, helpers);
  return plan.launcher === 'srun' ? launchWithSrun(plan, launches) : launchWithMpirun(plan, launches);
}

function generatedLaunch(plan: Plan, loaded: string[], options: ScriptOptions): Lines {
  const launches = launchesOf(plan);
  const { taskNumber } = launchingFor(plan, launches, []);
  const functions = launches.flatMap((launch) =>
    launch.parts.map((part) =>
      rankFunction(plan, part, {
        command: commandOf(part.group, part.segment.group, options),
        modules: part.group.modules.slice(loaded.length),
        taskNumber: taskNumber(launch),
      }),
    ),
  );
  const helpers = (Object.keys(HELPERS) as Helper[]).filter((helper) =>
    functions.some((lines) => lines.some((line) => line.includes(`${helper} `))),
  );
  const { definitions, commands } = launchingFor(plan, launches, helpers);
  const names = launches.flatMap(({ parts }) => parts.map((part) => part.name));
  return paragraphs(
    ...helpers.filter((helper) => helper !== 'load_modules' || loaded.length === 0).map((helper) => HELPERS[helper]),
    ...functions,
    [`export -f ${[...helpers, ...names].join(' ')}`],
    definitions,
    overSweep(plan, commands),
  );
}

/** A bash script that needs nothing of Slipway. Run it, or submit it, in the folder that holds the job's files. */
export function writeScript(plan: Plan, options: ScriptOptions = {}): string {
  const { job } = plan;
  const modules = commonModules(job.groups);
  const body = paragraphs(
    options.directory === undefined ? [] : [`cd -- ${quote(options.directory)} || exit`],
    modules.length > 0 ? [...HELPERS.load_modules, `load_modules ${modules.map(quote).join(' ')} || exit`] : [],
    job.setup,
    job.script === undefined ? generatedLaunch(plan, modules, options) : overSweep(plan, [job.script.trimEnd() || ':']),
  );
  const hasLiteralText = JSON.stringify([job.groups, job.sweep, options.directory]).search(/[$`~'‘’]|\\[\\"]/) >= 0;
  const header = [
    '#!/bin/bash',
    ...(plan.site.scheduler === 'slurm' ? directivesOf(plan) : []),
    ...(hasLiteralText ? [LITERAL_TEXT] : []),
  ];
  return `${paragraphs(header, body).join('\n')}\n`;
}
