import type { Group } from './job';
import type { Plan } from './plan';
import { directivesOf } from './scripts/directives';
import { HELPERS, type Helper } from './scripts/helpers';
import { launchWithMpirun } from './scripts/mpirun';
import { launchWithNecMpi } from './scripts/nec';
import { programOf, type Workers } from './scripts/program';
import { launchesOf, rankFunction, type Launch, type Launching } from './scripts/rank-function';
import { paragraphs, quote, type Lines } from './scripts/shell';
import { launchWithSrun } from './scripts/srun';
import { overSweep } from './scripts/sweep';

export interface ScriptOptions extends Workers {
  /** Where the script changes to first. */
  directory?: string;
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
        program: programOf(plan.job, part.segment.group, options),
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

/** Many scripts begin with `cd $SLURM_SUBMIT_DIR`, which must not lead away from the job's files. */
function enter(directory: string): Lines {
  return [`cd -- ${quote(directory)} || exit`, 'export SLURM_SUBMIT_DIR=$PWD'];
}

/** A bash script that needs Slipway only for a built-in workload. Run or submit it among the job's files. */
export function writeScript(plan: Plan, options: ScriptOptions = {}): string {
  const { job } = plan;
  const modules = commonModules(job.groups);
  const body = paragraphs(
    options.directory === undefined ? [] : enter(options.directory),
    modules.length > 0 ? [...HELPERS.load_modules, `load_modules ${modules.map(quote).join(' ')} || exit`] : [],
    job.setup,
    job.script === undefined ? generatedLaunch(plan, modules, options) : overSweep(plan, [job.script.trimEnd() || ':']),
  );
  const header = ['#!/bin/bash', ...(plan.site.scheduler === 'slurm' ? directivesOf(plan) : [])];
  return `${paragraphs(header, body).join('\n')}\n`;
}
