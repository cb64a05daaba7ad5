import { atLeast } from '../release';
import { type Dated, type Scope, existsIn, parseDated } from './keys';

/** The words that a key takes. */
export interface Choices {
  words: Dated[];
  /** A list with commas, as opposed to one word. */
  many: boolean;
  /** Whether an unknown word stops Slurm, which otherwise ignores it. */
  fatal: boolean;
  /** The plugin type that each word starts with. */
  prefix?: string;
  /** Further forms that Slurm takes. */
  also?: RegExp;
}

/** Plugins are loaded by file name, so their case counts. */
export function findWord({ words, prefix }: Choices, word: string): Dated | undefined {
  return words.find(({ name }) => (prefix ? name === word : name.toLowerCase() === word.toLowerCase()));
}

export function takes(choices: Choices, word: string, release: string): boolean {
  const known = findWord(choices, word);
  if ((known && existsIn(known, release)) || choices.also?.test(word)) return true;
  // "none" stopped being a plugin in 23.11, and is now looked for anywhere in the value.
  return /none/i.test(word) && atLeast(release, '23.11') && choices.words.some(({ name }) => name.endsWith('/none'));
}

const one = (words: string, also?: RegExp): Choices => ({ words: parseDated(words), many: false, fatal: true, also });
const many = (words: string, also?: RegExp): Choices => ({ ...one(words, also), many: true });
const lenient = (choices: Choices): Choices => ({ ...choices, fatal: false });
const plugin = (prefix: string, words: string): Choices => ({ ...one(words.replace(/\S+/g, `${prefix}/$&`)), prefix });

const LOG_LEVEL = one('quiet fatal error info verbose debug debug2 debug3 debug4 debug5', /^\d/);
const PREEMPT_MODE = many('OFF CANCEL GANG REQUEUE SUSPEND WITHIN+22.05 PRIORITY+25.05', /^(on|cluster)$/i);
const RESOURCE_LIMITS = many('', /^(RLIMIT_)?(ALL|NONE|AS|CORE|CPU|DATA|FSIZE|MEMLOCK|NOFILE|NPROC|RSS|STACK)$/);
const OVER_SUBSCRIBE = one('NO YES FORCE EXCLUSIVE', /^(yes|force):/i);
const NODE_STATE = one('UNKNOWN CLOUD DOWN DRAIN FAIL FAILING FUTURE IDLE', /^(cloud|drain|fail|allocated$|mixed$)/i);
const AUTO_DETECT = lenient(one('off nvml rsmi oneapi+23.02 nrt+23.11 nvidia+24.11 full+26.05', /nvml|rsmi/i));
const CPU_BIND = lenient(one('none socket ldom core thread', /^(board|sockets|ldoms|cores|threads)$|,/i));

export const CHOICES: Partial<Record<Scope, Partial<Record<string, Choices>>>> = {
  slurm: {
    AccountingStorageEnforce: many('associations limits nojobs nosteps qos safe wckeys all', /^[1-3]$/),
    AccountingStoreFlags: lenient(many('job_comment job_env job_extra job_script no_stdio')),
    AcctGatherEnergyType: plugin('acct_gather_energy', 'none gpu ibmaem ipmi pm_counters rapl rsmi xcc'),
    AcctGatherFilesystemType: plugin('acct_gather_filesystem', 'none lustre'),
    AcctGatherProfileType: plugin('acct_gather_profile', 'none hdf5 influxdb'),
    AccountingStorageType: plugin('accounting_storage', 'none slurmdbd'),
    AuthType: plugin('auth', 'munge slurm+23.11 jwt none'),
    CredType: plugin('cred', 'munge slurm+23.11 none'),
    DebugFlags: many(`Accrue Agent AuditRPCs+24.05 AuditTLS+25.05 Backfill BackfillMap BurstBuffer Cgroup+21.08
      ConMgr+24.11 CPU_Bind CpuFrequency Data DB_Archive DB_Assoc DB_Event DB_Job DB_QOS DB_Query DB_Reservation
      DB_Resource DB_Step DB_TRES DB_Usage DB_WCKey DBD_Agent+24.05 Dependency Elasticsearch Energy ExtSensors-24.05
      Federation Filesystem-21.08 FrontEnd-25.05 Gang GLOB_SILENCE+23.11 Gres Hetjob Interconnect JAG+21.08
      JobAccountGather+21.08 JobComp+23.02 JobContainer License Metrics+25.11 MPI+22.05 Namespace+25.11 Net NetRaw
      Network NetworkRaw NO_CONF_HASH NodeFeatures NoRealTime-21.08 Power PowerSave Priority Profile Protocol
      Reservation Route Sack+23.11 Script+21.08 SelectType Steps Switch Task Thread+26.05 TimeCray-24.05 TLS+24.05
      TraceJobs TRESNode-21.08 Trigger Triggers WorkQ WorkQueue`),
    EnforcePartLimits: one('NO ANY ALL', /^(yes|up|true|1|2|down|false|0)$/i),
    HealthCheckNodeState: lenient(many('ANY ALLOC CYCLE IDLE MIXED NONDRAINED_IDLE REBOOT_ONLY START_ONLY')),
    JobAcctGatherType: plugin('jobacct_gather', 'none linux cgroup'),
    JobCompType: plugin('jobcomp', 'none elasticsearch filetxt kafka+23.02 lua mysql script'),
    LogTimeFormat: lenient(many('iso8601 iso8601_ms rfc5424 rfc5424_ms rfc3339 clock short thread_id format_stderr')),
    MCSPlugin: plugin('mcs', 'none account group label user'),
    MpiDefault: lenient(one('none pmi2 pmix cray_shasta', /^(mpi\/)?(pmix(_v\d)?|pmi2|none)$/)),
    PreemptMode: PREEMPT_MODE,
    PreemptType: plugin('preempt', 'none partition_prio qos'),
    PriorityFlags: lenient(
      many(`ACCRUE_ALWAYS CALCULATE_RUNNING DEPTH_OBLIVIOUS FAIR_TREE INCR_ONLY MAX_TRES MAX_TRES_GRES NO_FAIR_TREE
        NO_NORMAL_ALL NO_NORMAL_ASSOC NO_NORMAL_PART NO_NORMAL_QOS NO_NORMAL_TRES SMALL_RELATIVE_TO_TIME`),
    ),
    PriorityType: plugin('priority', 'basic multifactor'),
    PriorityUsageResetPeriod: one('NONE NOW DAILY WEEKLY MONTHLY QUARTERLY YEARLY'),
    PrivateData: lenient(
      many(
        'accounts cloud events jobs nodes partitions reservations usage users all none',
        /account|event|job|node|partition|reservation|user/i,
      ),
    ),
    ProctrackType: plugin('proctrack', 'cgroup linuxproc pgid cray_aries-24.05'),
    PrologFlags: many('Alloc Contain DeferBatch+22.05 ForceRequeueOnFail+23.02 NoHold RunInJob+24.05 Serial X11'),
    PropagateResourceLimits: RESOURCE_LIMITS,
    PropagateResourceLimitsExcept: RESOURCE_LIMITS,
    ReconfigFlags: lenient(many('KeepPartInfo KeepPartState KeepPowerSaveSettings')),
    SchedulerType: plugin('sched', 'backfill builtin hold-21.08'),
    SelectType: plugin('select', 'cons_tres linear cons_res-23.11 cray_aries-24.05'),
    SelectTypeParameters: many(`CR_Core CR_Core_Memory CR_CPU CR_CPU_Memory CR_Socket CR_Socket_Memory CR_Memory
      CR_CORE_DEFAULT_DIST_BLOCK CR_LLN CR_ONE_TASK_PER_CORE CR_Pack_Nodes CR_NO_DIST_TOPO_BLOCK+26.05
      ENFORCE_BINDING_GRES+23.11 LL_SHARED_GRES+23.11 MULTIPLE_SHARING_GRES_PJ+23.11 ONE_TASK_PER_SHARING_GRES+23.11
      other_cons_res-24.05 other_cons_tres-24.05`),
    SlurmctldDebug: LOG_LEVEL,
    SlurmctldSyslogDebug: LOG_LEVEL,
    SlurmdDebug: LOG_LEVEL,
    SlurmdSyslogDebug: LOG_LEVEL,
    SwitchType: plugin('switch', 'none hpe_slingshot+22.05 nvidia_imex+24.05 cray_aries-24.05'),
    TaskPlugin: {
      ...plugin('task', 'affinity cgroup none cray_aries-24.05'),
      many: true,
      also: /^(affinity|cgroup|none)$/,
    },
    TaskPluginParam: many(
      `None Sockets Cores Threads Verbose SlurmdOffSpec OOMKillStep+24.11 SlurmdSpecOverride+25.05 Boards-22.05
      Sched-21.08`,
      /^autobind=(none|threads|cores|sockets)$/i,
    ),
    TopologyPlugin: plugin(
      'topology',
      'none default+23.11 flat+25.05 tree block+23.11 ring+26.05 torus3d+26.05 3d_torus-25.05 hypercube-23.11',
    ),
  },
  node: { State: NODE_STATE, CpuBind: CPU_BIND },
  downNodes: { State: lenient(NODE_STATE) },
  partition: {
    CpuBind: CPU_BIND,
    Exclusive: one('NO NODE USER TOPO'),
    OverSubscribe: OVER_SUBSCRIBE,
    PreemptMode: PREEMPT_MODE,
    SelectTypeParameters: one('CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory', /^CR_(Core|Socket)/i),
    Shared: OVER_SUBSCRIBE,
    State: one('UP DOWN DRAIN INACTIVE', /^(up|down|drain|inactive)/i),
  },
  gres: { AutoDetect: AUTO_DETECT },
  device: {
    AutoDetect: AUTO_DETECT,
    Flags: lenient(
      many(`CountOnly explicit+23.02 one_sharing+22.05 all_sharing+22.05 nvidia_gpu_env+21.08 amd_gpu_env+21.08
        intel_gpu_env+22.05 opencl_env+21.08 no_gpu_env+21.08 env_uuid+26.05`),
    ),
  },
  cgroup: { CgroupPlugin: one('autodetect cgroup/v1 cgroup/v2+22.05 disabled+23.11') },
};

export const TIME_KEYS = new Set([
  'MaxTime',
  'DefaultTime',
  'PreemptExemptTime',
  'PriorityCalcPeriod',
  'PriorityDecayHalfLife',
  'PriorityMaxAge',
]);
