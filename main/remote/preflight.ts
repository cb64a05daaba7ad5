import { quote } from 'shlex';
import { LAUNCHERS } from '../cluster/model';
import type { Group } from '../jobs/job';
import type { Plan } from '../jobs/plan';
import { UserError } from '../support/errors';
import type { Host } from './host';
import { inLoginShell } from './session';
import { siteOf } from './site';

/** Lines that only set the environment, and so may also run on a login node. */
const SETS_ENVIRONMENT = /^\s*(module|ml|source|\.|export|unset|spack (load|env)|conda activate)\s[^\\]*$/;

/** ELF's e_machine, for hosts' processors. A Vector Engine's programs are not the host's to run, and are not here. */
const ELF_MACHINES: Record<string, string> = { 62: 'x86_64', 183: 'aarch64', 21: 'ppc64le', 243: 'riscv64' };

function linesOf(texts: string[]): string[] {
  return texts.flatMap((text) => text.split('\n')).filter((line) => !/^\s*(#|$)/.test(line));
}

/** What a group's ranks would have loaded. */
export function environmentOf({ job }: Plan, group: Group): string[] {
  const modules = group.modules.map((name) => `module load ${name.split(/\s+/).map(quote).join(' ')}`);
  const settings = (texts: string[]): string[] => linesOf(texts).filter((line) => SETS_ENVIRONMENT.test(line));
  return [...settings(job.setup), ...modules, ...settings(group.preExec)];
}

/** Shell tests, each with what to say when it fails. */
function launcherNeeds({ job, launcher }: Plan, script: string): [string, string][] {
  const onPath = (name: string): [string, string] => [
    `type -P ${name} >/dev/null`,
    `${name} is not on the PATH. Load its module in the job.`,
  ];
  const needs = LAUNCHERS.filter((name) => new RegExp(`^\\s*${name} `, 'm').test(script)).map(onPath);
  if (launcher !== 'smpirun' || job.script !== undefined) return needs;
  // Without the site's smpirun, the script starts NEC's daemons by itself.
  const test = `${onPath('smpirun')[0]} || [ -x "\${MPIDPATH:-/opt/nec/ve/mpi/libexec/mpid}" ]`;
  return [...needs, [test, 'smpirun is not on the PATH, and NEC MPI is not installed. Load its module in the job.']];
}

function describeAbsent(program: string): string {
  if (program.includes('/')) return `The program ${program} is not there, or is not executable.`;
  return `${program} is not on the PATH. Load its module, or write ./${program} for a file beside the job file.`;
}

function checksFor(plan: Plan, group: Group, script: string): string {
  const { job } = plan;
  const say = (problem: string): string => `echo ${quote(`problem ${problem}`)}`;
  // Other set-up lines may create or find the program in ways that cannot be foreseen.
  const foreseeable = linesOf([...job.setup, ...group.preExec]).every((line) => SETS_ENVIRONMENT.test(line));
  const program = foreseeable && !group.environment.PATH && !group.executable?.includes('{{') && group.executable;
  const checks = (foreseeable ? launcherNeeds(plan, script) : []).map(
    ([test, problem]) => `${test} || ${say(problem)}`,
  );
  if (group.modules.length > 0) {
    checks.push(`type module >/dev/null || ${say('There is no "module" command. Take "modules" out of the job.')}`);
  }
  if (program && job.script === undefined) {
    checks.push(`if file=$(type -P ${quote(program)}) && [ -x "$file" ]; then
      [ "$(head -c 4 "$file" | tail -c 3)" = ELF ] && echo "machine $(od -An -tu2 -j18 -N2 "$file")" ${quote(program)}
      head -c 256 "$file" | head -n 1 | grep -qa $'^#!.*\\r' &&
        ${say(`${program} has Windows line ends, so its "#!" line names no program. Save it with LF.`)}
      ldd "$file" 2>&1 | grep -o -m 1 "version .GLIBC[A-Z_0-9.]*' not found" | while read -r line; do
        echo "old \${line//[^A-Z_0-9.]/}" ${quote(program)}; done
    else ${say(describeAbsent(program))}; fi`);
  }
  return inLoginShell(checks.join('\n'), environmentOf(plan, group));
}

/** Names what the job would miss on the host, before it waits in a queue to find out. `cwd` holds its staged files. */
export async function preflight(host: Host, plan: Plan, script: string, cwd: string): Promise<void> {
  const { machine, glibc } = await siteOf(host);
  const checks = new Set(plan.job.groups.map((group) => checksFor(plan, group, script)));
  const output = await host.run('check the job', `cd ${quote(cwd)} || exit\n${[...checks].join('\n')}\ntrue`);
  const problems = [...output.matchAll(/^(problem|machine|old) +(\S+) (.*)$/gm)].flatMap(([, kind, word, rest]) => {
    if (kind === 'problem') return `${word} ${rest}`;
    if (kind === 'old')
      return `${rest} needs ${word}, and the host's libraries (glibc ${glibc}) are older. Build it there.`;
    const built = ELF_MACHINES[word] ?? machine;
    return built === machine ? [] : `${rest} is built for ${built}, and the host is ${machine}. Build it there.`;
  });
  if (problems.length === 0) return;
  const list = [...new Set(problems)].map((problem) => `  ${problem}\n`).join('');
  throw new UserError(
    `The job cannot run on ${host.name}:\n${list}If the compute nodes differ from the login node, use --no-check.`,
  );
}
