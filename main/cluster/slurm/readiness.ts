import { type Checking, type Span, offeredFix, startOf } from '../diagnostic';
import type { NodeKind } from '../gres/kinds';
import { PROLOG_FILE } from '../layout';
import type { Scheduling } from '../model';
import { atLeast } from '../release';
import { type Document, recordsOf } from '../schema/document';
import { listed } from '../syntax/hostlists';
import { nodePair } from './nodes';

interface Configuration {
  slurm: Document;
  cgroup: Document;
  scheduling: Scheduling;
  kinds: NodeKind[];
}

const CONSTRAINTS = ['ConstrainDevices', 'ConstrainCores', 'ConstrainRAMSpace', 'ConstrainSwapSpace'];

function checkCgroups({ release, report }: Checking, configuration: Configuration, gpuLine?: Span): void {
  const { slurm, cgroup, scheduling } = configuration;
  const enable = offeredFix('Add task/cgroup to TaskPlugin', ...slurm.settings.addWord('TaskPlugin', 'task/cgroup'));
  const constraint = CONSTRAINTS.find((key) => cgroup.settings.isOn(key));
  const isEnabled = scheduling.taskPlugins.includes('cgroup');
  if (constraint && !isEnabled) {
    const message = `${constraint} does nothing without task/cgroup in TaskPlugin, so jobs are not confined.`;
    report.warning('cgroup-unused', cgroup.settings.pair(constraint)!, message, enable);
  }
  if (gpuLine && !cgroup.settings.isOn('ConstrainDevices')) {
    const at = cgroup.settings.pair('ConstrainDevices') ?? slurm.settings.pair('TaskPlugin') ?? gpuLine;
    const message = 'Without task/cgroup and ConstrainDevices=yes, any job can use devices that it was not given.';
    const fix = offeredFix('Confine devices', cgroup.settings.set('ConstrainDevices', 'yes'), ...enable.edits);
    report.warning('devices-unconfined', at, message, fix);
  }
  if (cgroup.settings.text('CgroupPlugin') === 'cgroup/v1' && atLeast(release, '25.05')) {
    const message = 'cgroup/v1 is deprecated from Slurm 25.05. Plan to move the nodes to cgroup v2.';
    report.info('deprecated', cgroup.settings.pair('CgroupPlugin')!, message);
  }
}

function checkVectorEngines({ files, release, report }: Checking, { slurm, scheduling, kinds }: Configuration): void {
  const kind = kinds.find(({ devices }) => devices.some((device) => device.kind === 've'));
  if (!kind) return;
  if (scheduling.taskProlog === undefined) {
    const message = 'Without a TaskProlog, tasks get no VE_NODE_NUMBER of their own and all start on the same VE.';
    // A TaskProlog that does not exist fails every job.
    const edit = slurm.settings.set('TaskProlog', `/etc/slurm/${PROLOG_FILE}`);
    const fix = PROLOG_FILE in files ? offeredFix('Set TaskProlog', edit) : undefined;
    report.warning('no-task-prolog', kind.line.head, `${message} "slipway cluster prolog" prints one.`, fix);
  }
  const hasSeveralRoutes = ({ devices }: NodeKind): boolean => new Set(devices.map(({ hcas }) => hcas.join())).size > 1;
  if (release === '20.11' && scheduling.constrainsDevices && kinds.some(hasSeveralRoutes)) {
    const message = "With ConstrainDevices, NEC's plugin numbers a job's VEs from 0, so vehcalist may pick wrong HCAs.";
    report.info('ve-renumbered', slurm.settings.pair('TaskPlugin')!, `${message} Slipway's prolog uses the slots.`);
  }
}

/** What GPU and heterogeneous jobs need. Slurm runs without any of it, so none of this is an error. */
export function checkReadiness(checking: Checking, configuration: Configuration): void {
  const { report } = checking;
  const { slurm, scheduling, kinds } = configuration;
  const { settings } = slurm;
  if (!slurm.complete) return;
  if (recordsOf(slurm, 'NodeName').length === 0 && !settings.pair('MaxNodeCount')) {
    report.warning('no-nodes', startOf('slurm.conf'), 'No node is defined, so no job can run. Add a NodeName line.');
  }
  const gpuLine = kinds.find(({ gres }) => gres.some(({ name }) => name === 'gpu'))?.line.head;
  if (gpuLine && scheduling.selectType !== 'cons_tres') {
    const message = `With select/${scheduling.selectType}, jobs that use --gpus are refused. Use cons_tres.`;
    const fix = offeredFix('Use select/cons_tres', settings.set('SelectType', 'select/cons_tres'));
    report.warning('needs-cons-tres', settings.pair('SelectType') ?? gpuLine, message, fix);
  }
  if (settings.has('SchedulerType', 'builtin')) {
    const message = 'Only sched/backfill starts heterogeneous jobs, so they are refused.';
    const fix = offeredFix('Use sched/backfill', settings.set('SchedulerType', 'sched/backfill'));
    report.warning('needs-backfill', settings.pair('SchedulerType')!, message, fix);
  }
  for (const { line } of scheduling.tracksMemory ? kinds : []) {
    if (line.shape.memoryMiB > 1 || nodePair(line, 'RealMemory')) continue;
    const message = `Without RealMemory, ${listed(line.names)} has 1 MiB, so no job that asks for memory runs there.`;
    report.warning('no-memory', line.head, message);
  }
  checkCgroups(checking, configuration, gpuLine);
  checkVectorEngines(checking, configuration);
}
