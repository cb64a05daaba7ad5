import { compressHostlist } from '../../cluster/hostlist';
import type { Cluster } from '../../cluster/model';
import { formatCount } from '../../support/units';
import type { Allocation, Job } from '../job';
import { JobError } from '../job-error';
import type { Component, Note } from '../plan';
import { sweepSize } from '../sweep';
import type { Member } from './demand';
import { explainMember, poolsAllowing, timeError } from './explain';
import { fitMember, fitSeparately, fitTogether, type Fit, type Search } from './fit';
import type { Pool } from './pools';
import { steeringOf, type Rivalry } from './steering';

export interface Request {
  job: Job;
  cluster: Cluster;
  members: Member[];
  pools: Pool[];
  hasSlurm: boolean;
  /** The launcher cannot span components. */
  needsOneAllocation: boolean;
}

export interface Choice {
  allocation: Allocation;
  fits: Fit[];
  steering?: Component['steering'][];
  notes: Note[];
}

const MAX_GROUPS_NAMED = 5;
const USE_SHARED = { label: 'Let the groups share nodes', path: ['allocation'], value: 'shared' };
const OVERSUBSCRIBE = { label: 'Let ranks share cores', path: ['oversubscribe'], value: true };

function firstChoice({ job, cluster, hasSlurm, needsOneAllocation }: Request): Allocation {
  if (!hasSlurm) return 'shared';
  const asked = job.groups.length > 1 ? job.allocation : undefined;
  if (needsOneAllocation && asked !== undefined && asked !== 'shared') {
    const message = `mpirun starts all groups in one allocation, so "allocation: ${asked}" needs srun or smpirun.`;
    throw new JobError(message, ['allocation'], [USE_SHARED]);
  }
  if (asked === 'hetjob' && !cluster.scheduling.backfill) {
    const message = `${cluster.name} does not use the backfill scheduler, which alone starts heterogeneous jobs.`;
    const remedy = { label: 'Use heterogeneous steps', path: ['allocation'], value: 'steps' };
    throw new JobError(`${message} Use "allocation: steps".`, ['allocation'], [remedy]);
  }
  if (needsOneAllocation) return 'shared';
  if (job.groups.length === 1 && job.allocation === 'shared') return 'shared';
  return asked ?? (cluster.scheduling.backfill ? 'hetjob' : 'steps');
}

function fitAs(allocation: Allocation, members: Member[], search: Search): Fit[] | undefined {
  if (allocation === 'hetjob') return fitSeparately(members, search);
  const fit = fitTogether(members, search, allocation === 'steps');
  return fit && [fit];
}

/** A sweep that cannot be an array takes all its time in one allocation. */
function checkLoopTime(job: Job, fits: Fit[]): void {
  const seconds = (job.timeSeconds ?? 0) * sweepSize(job);
  const limit = Math.min(...fits.map((fit) => (fit.places[0].offer.kind.partition.maxTimeMinutes ?? Infinity) * 60));
  if (fits.length === 1 || seconds <= limit) return;
  const cause = `A heterogeneous job cannot be an array, so its ${sweepSize(job)} points run one after another.`;
  throw new JobError(`${cause} ${timeError(seconds, limit).message}`, ['sweep']);
}

function explainAlone(request: Request, search: Search, place: string): JobError | undefined {
  const { job, members, pools } = request;
  const member = members.find((one) => !fitMember(one, search));
  if (!member) return undefined;
  const [untimed] = fitMember(member, { ...search, pools }) ?? [];
  if (untimed) return timeError(job.timeSeconds!, untimed.places[0].offer.kind.partition.maxTimeMinutes! * 60);
  return explainMember(member, search, place);
}

function explainTogether({ members }: Request, search: Search, allocation: Allocation, place: string): JobError {
  const sizes = members.slice(0, MAX_GROUPS_NAMED).map((member) => {
    const fits = fitMember(member, search)!;
    const { cores } = fits[0].layout.peak;
    const nodes = fits.reduce((sum, fit) => sum + fit.layout.nodes, 0);
    return `"${member.group.name}" needs ${formatCount(cores, 'core')} on ${formatCount(nodes, 'node')}`;
  });
  if (members.length > sizes.length) sizes.push(`and ${members.length - sizes.length} more`);
  const message = `Each group fits on ${place} alone, but they can never fit together: ${sizes.join('; ')}.`;
  if (allocation === 'hetjob' || !fitSeparately(members, search)) {
    return new JobError(`${message} Use fewer or smaller processes.`, ['groups']);
  }
  const remedy = 'One allocation has one kind of node. Use "allocation: hetjob" with srun, which can mix kinds.';
  return new JobError(`${message} ${remedy}`, ['allocation']);
}

/** NEC advises against host and VE ranks in one component, so sharing is then the user's decision. */
function mayShare({ job, members }: Request): boolean {
  return job.allocation === undefined && job.script === undefined && !members.some((member) => member.native);
}

function sharing(fits: Fit[], fault: string): Choice {
  const message = `${fault} The groups share the nodes of one allocation instead ("allocation: shared").`;
  return { allocation: 'shared', fits, notes: [{ severity: 'warning', message, path: ['groups'] }] };
}

/** Nodes are named to Slurm only when the user asks for it. */
function settleRivalry(request: Request, search: Search, { fit, avoided }: Rivalry): Choice {
  const [{ group, index }] = fit.members;
  const names = compressHostlist(avoided.map(({ name }) => name));
  const cause = `backfill may give "${group.name}" ${names}, which a later component cannot do without`;
  const fault = `As a heterogeneous job this could wait for ever: ${cause}.`;
  const shared = fitAs('shared', request.members, search);
  if (shared && mayShare(request)) return sharing(shared, fault);
  const value = [group.exclude ?? [], names].flat().join(',');
  const exclude = { label: `Keep ${group.name} off ${names}`, path: ['groups', index, 'exclude'], value };
  const offer = `Put the group that needs those nodes first, or give "${group.name}" the key "exclude: ${value}".`;
  throw new JobError(`${fault} ${offer}`, ['groups', index], [exclude, ...(shared ? [USE_SHARED] : [])]);
}

/** Decides how the groups divide the allocation, and finds its nodes. */
export function choose(request: Request): Choice {
  const { job, cluster, members, hasSlurm } = request;
  const allocation = firstChoice(request);
  const search: Search = {
    pools: hasSlurm ? poolsAllowing(job.timeSeconds, job.groups, request.pools) : request.pools,
    oversubscribed: !hasSlurm && job.oversubscribe === true,
    maySplit: allocation === 'hetjob' && (job.allocation ?? 'hetjob') === 'hetjob' && job.script === undefined,
  };
  const fits = fitAs(allocation, members, search);
  if (fits) {
    checkLoopTime(job, fits);
    const steering = steeringOf(fits, request.pools, cluster);
    return Array.isArray(steering)
      ? { allocation, fits, steering, notes: [] }
      : settleRivalry(request, search, steering);
  }

  const place = hasSlurm ? cluster.name : `${cluster.nodes[0].name}, a single machine`;
  const shared = allocation === 'shared' ? undefined : fitAs('shared', members, search);
  if (!shared) {
    const error = explainAlone(request, search, place) ?? explainTogether(request, search, allocation, place);
    if (hasSlurm || !fitAs('shared', members, { ...search, oversubscribed: true })) throw error;
    const message = `${error.message} With "oversubscribe: true", ranks would share cores.`;
    throw new JobError(message, error.path, [...error.remedies, OVERSUBSCRIBE]);
  }

  const cause =
    allocation === 'hetjob'
      ? 'As a heterogeneous job this would wait for ever: backfill wants distinct nodes for each component'
      : 'Heterogeneous steps need distinct nodes for each group';
  const fault = `${cause}, and ${place} has too few.`;
  if (mayShare(request)) return sharing(shared, fault);
  const offer = 'With "allocation: shared" the groups share the nodes of one allocation, and it runs.';
  throw new JobError(`${fault} ${offer}`, job.allocation ? ['allocation'] : ['groups'], [USE_SHARED]);
}
