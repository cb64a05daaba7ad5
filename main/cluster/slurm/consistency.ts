import { type Checking, excerpt, startOf } from '../diagnostic';
import type { Scheduling } from '../model';
import { atLeast } from '../release';
import { type Document, recordsOf } from '../schema/document';
import { REFUSAL } from '../schema/keys';
import type { Settings } from '../schema/settings';
import { parseInteger, parseList, parseMinutes } from '../syntax/values';

interface Facts {
  slurm: Settings;
  cgroup: Settings;
  scheduling: Scheduling;
  since(release: string): boolean;
}

/** A combination that Slurm refuses. It is reported at `key`, and only when that key is set. */
interface Conflict {
  key: string;
  cause: string;
  holds(facts: Facts, value: string): boolean;
}

const isZero = (_: Facts, value: string): boolean => parseInteger(value) === 0;
const preempts = ({ slurm }: Facts): boolean => !/none/i.test(slurm.text('PreemptType') ?? 'none');
const hasMode = ({ slurm }: Facts): boolean =>
  ['cancel', 'requeue', 'suspend', 'on'].some((mode) => slurm.has('PreemptMode', mode));
const containsJobs = ({ slurm }: Facts): boolean => /Contain|X11|RunInJob/i.test(slurm.text('PrologFlags') ?? '');
const countOf = (value: string, words: RegExp): number => parseList(value).filter((word) => words.test(word)).length;

const CONFLICTS: Conflict[] = [
  {
    key: 'SelectTypeParameters',
    cause: 'Only one of CR_Core, CR_CPU, CR_Socket and their _Memory forms may be given',
    holds: (_, value) => countOf(value, /^CR_((Core|CPU|Socket)(_Memory)?|Memory)$/i) > 1,
  },
  {
    key: 'SelectTypeParameters',
    cause: 'select/linear gives out whole nodes and takes no CR_Core, CR_CPU or CR_Socket',
    holds: ({ scheduling }, value) =>
      scheduling.selectType === 'linear' && countOf(value, /^CR_(Core|CPU|Socket)(_Memory)?$/i) > 0,
  },
  {
    key: 'TaskPluginParam',
    cause: 'Only one of None, Sockets, Cores and Threads may be given',
    holds: (_, value) => countOf(value, /^(none|sockets|cores|threads)$/i) > 1,
  },
  {
    key: 'TaskPluginParam',
    cause: 'OOMKillStep and SlurmdSpecOverride need task/cgroup in TaskPlugin',
    holds: ({ slurm }, value) => /OOMKillStep|SlurmdSpecOverride/i.test(value) && !slurm.has('TaskPlugin', 'cgroup'),
  },
  {
    key: 'PreemptMode',
    cause: 'This PreemptMode needs a PreemptType',
    holds: (facts) => hasMode(facts) && !preempts(facts),
  },
  {
    key: 'PreemptType',
    cause: 'This PreemptType needs a PreemptMode of CANCEL, REQUEUE or SUSPEND',
    holds: (facts) => preempts(facts) && !hasMode(facts),
  },
  {
    key: 'PreemptMode',
    cause: 'SUSPEND needs GANG too',
    holds: ({ slurm }) => slurm.has('PreemptMode', 'suspend') && !slurm.has('PreemptMode', 'gang'),
  },
  {
    key: 'PrologFlags',
    cause: 'X11 does not work with proctrack/linuxproc',
    holds: ({ slurm }) => slurm.has('PrologFlags', 'X11') && slurm.has('ProctrackType', 'linuxproc'),
  },
  {
    key: 'PrologFlags',
    cause: 'NoHold excludes Contain and X11',
    holds: (_, value) => /NoHold/i.test(value) && /Contain|X11/i.test(value),
  },
  {
    key: 'JobContainerType',
    cause: 'job_container/tmpfs needs PrologFlags=Contain',
    holds: (facts, value) => facts.since('21.08') && value.endsWith('tmpfs') && !containsJobs(facts),
  },
  {
    key: 'JobAcctGatherParams',
    cause: 'OverMemoryKill excludes ConstrainRAMSpace in cgroup.conf',
    holds: ({ slurm, cgroup }) =>
      slurm.has('JobAcctGatherParams', 'OverMemoryKill') &&
      slurm.has('TaskPlugin', 'cgroup') &&
      cgroup.isOn('ConstrainRAMSpace'),
  },
  {
    key: 'JobAcctGatherParams',
    cause: 'UsePSS and NoShared exclude each other',
    holds: ({ since }, value) => since('22.05') && /UsePSS/i.test(value) && /NoShared/i.test(value),
  },
  {
    key: 'TopologyPlugin',
    cause: 'topology/tree does not work with select/linear',
    holds: ({ scheduling, since }, value) =>
      since('24.05') && value.endsWith('tree') && scheduling.selectType === 'linear',
  },
  {
    key: 'MaxNodeCount',
    cause: 'MaxNodeCount needs select/cons_tres',
    holds: ({ scheduling }) => scheduling.selectType !== 'cons_tres',
  },
  {
    key: 'GresTypes',
    cause: 'mps and shard need gpu in GresTypes and SelectType=select/cons_tres',
    holds: ({ scheduling: { gresTypes, selectType } }, value) =>
      countOf(value, /^(mps|shard)$/) > 0 && (!gresTypes.includes('gpu') || selectType !== 'cons_tres'),
  },
  {
    key: 'PriorityDecayHalfLife',
    cause: 'A half-life of 0 needs a PriorityUsageResetPeriod',
    holds: ({ slurm }, value) => parseMinutes(value) === 0 && !slurm.pair('PriorityUsageResetPeriod'),
  },
  {
    key: 'PriorityCalcPeriod',
    cause: 'PriorityCalcPeriod may not be 0 or INFINITE',
    holds: (_, value) => [0, Infinity].includes(parseMinutes(value) ?? 1),
  },
  {
    key: 'SlurmSchedLogLevel',
    cause: 'SlurmSchedLogLevel needs a SlurmSchedLogFile',
    holds: (facts, value) => !isZero(facts, value) && !facts.slurm.pair('SlurmSchedLogFile'),
  },
  { key: 'MCSParameters', cause: 'MCSParameters needs an MCSPlugin', holds: ({ slurm }) => !slurm.pair('MCSPlugin') },
  {
    key: 'MCSPlugin',
    cause: 'mcs/group needs MCSParameters',
    holds: ({ slurm }, value) => value === 'mcs/group' && !slurm.pair('MCSParameters'),
  },
  {
    key: 'LaunchParameters',
    cause: 'enable_nss_slurm and disable_send_gids exclude each other',
    holds: ({ since }, value) => since('21.08') && /enable_nss_slurm/i.test(value) && /disable_send_gids/i.test(value),
  },
  {
    key: 'MaxJobId',
    cause: 'MaxJobId may not be below FirstJobId',
    holds: ({ slurm }, value) =>
      (parseInteger(value) || Infinity) < (parseInteger(slurm.text('FirstJobId') ?? '1') ?? 1),
  },
  {
    key: 'SlurmctldParameters',
    cause: 'enable_stepmgr needs PrologFlags=Contain',
    holds: (facts, value) => facts.since('24.05') && /enable_stepmgr/i.test(value) && !containsJobs(facts),
  },
  {
    key: 'Licenses',
    cause: 'Licenses is a list such as ansys:4,matlab:10, without blanks',
    holds: (_, value) => /\s|:\d*[^\d,;]/.test(value),
  },
  {
    key: 'BackupAddr',
    cause: 'BackupAddr needs a BackupController',
    holds: ({ slurm }) => !!slurm.pair('ControlMachine') && !slurm.pair('BackupController'),
  },
  {
    key: 'SlurmctldPort',
    cause: 'SlurmctldPort is a port or a rising range of ports, such as 6817-6820',
    holds: (_, value) => {
      const [low = 0, high] = /^(\d+)(?:-(\d+))?$/.exec(value)?.slice(1).map(Number) ?? [];
      return low < 1 || low > 65_535 || high! < low || high! > 65_535;
    },
  },
  { key: 'MaxJobCount', cause: 'MaxJobCount may not be 0', holds: isZero },
  { key: 'MaxStepCount', cause: 'MaxStepCount may not be 0', holds: isZero },
  {
    key: 'FirstJobId',
    cause: 'FirstJobId may not be 0',
    holds: (facts, value) => facts.since('21.08') && isZero(facts, value),
  },
  {
    key: 'PropagatePrioProcess',
    cause: 'PropagatePrioProcess is 0, 1 or 2',
    holds: (_, value) => (parseInteger(value) ?? 0) > 2,
  },
  {
    key: 'MaxDBDMsgs',
    cause: 'MaxDBDMsgs must be at least 10000',
    holds: (_, value) => (parseInteger(value) ?? Infinity) < 10_000,
  },
];

function checkControllers({ report }: Checking, slurm: Document): void {
  const seen = new Set<string>();
  for (const { pairs } of recordsOf(slurm, 'SlurmctldHost')) {
    const pair = pairs[0]!;
    const host = /^([^()]*)(\([^()]*\))?$/.exec(pair.value)?.[1];
    if (host === undefined) {
      report.error('bad-value', pair, `${excerpt(pair.value)} is not NAME or NAME(ADDRESS), so ${REFUSAL.slurm}.`);
    } else if (seen.has(host)) {
      report.error('duplicate-controller', pair, `${excerpt(host)} is already a controller, so ${REFUSAL.slurm}.`);
    }
    seen.add(host ?? pair.value);
  }
  const missing = (key: string): void =>
    report.error('missing-key', startOf('slurm.conf'), `${key} is not set, so ${REFUSAL.slurm}. Add it.`);
  if (!slurm.complete) return;
  if (!slurm.settings.pair('ClusterName')) missing('ClusterName');
  if (seen.size === 0 && !slurm.settings.pair('ControlMachine')) missing('SlurmctldHost');
}

/** Settings that are required, or that Slurm refuses together. */
export function checkConsistency(checking: Checking, slurm: Document, cgroup: Settings, scheduling: Scheduling): void {
  const { release, report } = checking;
  checkControllers(checking, slurm);
  const facts: Facts = { slurm: slurm.settings, cgroup, scheduling, since: (other) => atLeast(release, other) };
  for (const { key, cause, holds } of CONFLICTS) {
    const pair = slurm.settings.pair(key);
    if (pair && holds(facts, pair.value)) {
      report.add(slurm.complete ? 'error' : 'warning', 'conflict', pair, `${cause}, so slurmctld will not start.`);
    }
  }
}
