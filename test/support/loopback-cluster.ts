import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { hostname, tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { Daemon, eventually, execute, freePorts } from './loopback';
import { type LoopbackSshd, type SshdOptions, startSshd } from './loopback-sshd';

const AURORA = 'Gres=gpu:ve1:2 CPUs=24 Boards=1 SocketsPerBoard=1 CoresPerSocket=12 ThreadsPerCore=2 RealMemory=95116';
const NODES = {
  aurora0: AURORA,
  aurora1: AURORA,
  aurora2: AURORA,
  gpu0: 'Gres=gpu:a100:8 Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=256000',
};
const GRES_CONF = `NodeName=aurora[0-2] Name=gpu Type=ve1 File=$DIR/dev/veslot[0-1]
NodeName=gpu0 Name=gpu Type=a100 File=$DIR/dev/nvidia[0-7]
`;
const DEVICES = ['veslot', 'nvidia'].flatMap((name) => Array.from({ length: 8 }, (_, index) => `${name}${index}`));
const MPI_ENV = {
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,tcp',
  OMPI_MCA_btl_tcp_if_include: 'lo',
  OMPI_MCA_mpi_yield_when_idle: '1',
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
};

/** In any of these texts, `$DIR` stands for the cluster's folder. `$DIR/dev` has veslot0-7 and nvidia0-7. */
export interface ClusterOptions {
  /** From each node's name to the rest of its line. By default aurora0-2 with two VEs, and gpu0 with eight GPUs. */
  nodes?: Record<string, string>;
  partitions?: string[];
  /** Keys of slurm.conf to add or replace. */
  settings?: Record<string, string>;
  /** Executable files to put in `etc/`, such as gres.conf or a task prolog. */
  files?: Record<string, string>;
  sshd?: SshdOptions;
  /** False returns once every node has registered, even as drained or invalid. */
  requireIdle?: boolean;
}

export interface LoopbackCluster extends LoopbackSshd {
  dir: string;
  /** The folder of slurm.conf. */
  confDir: string;
  /** The environment in which Slurm's commands talk to this cluster. */
  env: NodeJS.ProcessEnv;
  /** The standard output of a command run in `env`. */
  run(command: string, ...args: string[]): Promise<string>;
  controller: Daemon;
  slurmd: Record<string, Daemon>;
  stop(): Promise<void>;
}

function slurmConf(ports: number[], { nodes = NODES, partitions, settings }: ClusterOptions): string {
  const keys = {
    ClusterName: 'loopback',
    SlurmctldHost: `${hostname().split('.')[0]}(127.0.0.1)`,
    SlurmctldPort: ports[0],
    SlurmUser: userInfo().username,
    SlurmdUser: userInfo().username,
    AuthType: 'auth/munge',
    AuthInfo: 'socket=$DIR/run/munge.sock',
    CommunicationParameters: 'NoInAddrAny,NoCtldInAddrAny',
    StateSaveLocation: '$DIR/state',
    SlurmctldPidFile: '$DIR/run/slurmctld.pid',
    SlurmctldLogFile: '$DIR/log/slurmctld.log',
    SlurmdPidFile: '$DIR/run/%n.pid',
    SlurmdLogFile: '$DIR/log/%n.log',
    SlurmdSpoolDir: '$DIR/spool/%n',
    // PMIx fails when nodes share a temporary folder.
    TmpFS: '$DIR/tmp/%n',
    // Believe the node lines, whatever hardware this machine has.
    SlurmdParameters: 'config_overrides',
    ProctrackType: 'proctrack/linuxproc',
    TaskPlugin: 'task/none',
    SelectType: 'select/cons_tres',
    SelectTypeParameters: 'CR_Core_Memory',
    DefMemPerCPU: 512,
    // Only backfill starts heterogeneous jobs.
    SchedulerType: 'sched/backfill',
    SchedulerParameters: 'bf_interval=1,sched_interval=1,batch_sched_delay=0',
    ReturnToService: 2,
    GresTypes: 'gpu',
    ...settings,
  };
  return [
    ...Object.entries(keys).map(([key, value]) => `${key}=${value}`),
    ...Object.entries(nodes).map(
      ([name, rest], i) => `NodeName=${name} NodeAddr=127.0.0.1 Port=${ports[i + 1]} ${rest}`,
    ),
    ...(partitions ?? ['PartitionName=all Nodes=ALL Default=YES State=UP']),
    '',
  ].join('\n');
}

/** A real Slurm cluster with an SSH login host, on free ports of 127.0.0.1 and inside one temporary folder. */
export async function startLoopbackCluster(options: ClusterOptions = {}): Promise<LoopbackCluster> {
  if (!existsSync('/usr/sbin/slurmctld') || !existsSync('/usr/sbin/munged')) {
    throw new Error('These tests need the packages slurm-wlm and munge.');
  }
  const dir = await mkdtemp(join(tmpdir(), 'slipway-slurm-'));
  await chmod(dir, 0o755);
  const confDir = join(dir, 'etc');
  const names = Object.keys(options.nodes ?? NODES);
  const folders = ['run', 'log', 'state', 'dev', ...names.flatMap((name) => [`spool/${name}`, `tmp/${name}`])];
  for (const folder of folders) await mkdir(join(dir, folder), { recursive: true });
  for (const device of DEVICES) await symlink('/dev/null', join(dir, 'dev', device));
  const files = {
    'slurm.conf': slurmConf(await freePorts(names.length + 1), options),
    'gres.conf': options.nodes ? '' : GRES_CONF,
    'vehca.conf': '0 1 => mlx5_0:1\nCPU => mlx5_0:1\n',
    ...options.files,
  };
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(confDir, name)), { recursive: true });
    await writeFile(join(confDir, name), text.replaceAll(/\$DIR\b/g, dir), { mode: 0o755 });
  }
  await writeFile(join(dir, 'run/munge.key'), randomBytes(1024), { mode: 0o400 });

  const siteEnv = { SLURM_CONF: join(confDir, 'slurm.conf'), ...MPI_ENV };
  const env = { ...process.env, ...siteEnv };
  const run = async (command: string, ...args: string[]) => (await execute(command, args, { env, cwd: dir })).stdout;
  const mungeFiles = { 'key-file': 'key', socket: 'sock', 'pid-file': 'pid', 'seed-file': 'seed' };
  const mungeOptions = Object.entries(mungeFiles).map(([option, suffix]) => `--${option}=${dir}/run/munge.${suffix}`);
  const munge = new Daemon(['munged', '--foreground', '--force', ...mungeOptions]).start();
  const controller = new Daemon(['slurmctld', '-D'], env);
  const slurmd = Object.fromEntries(names.map((name) => [name, new Daemon(['slurmd', '-D', '-N', name], env)]));
  const sshd = await startSshd(join(dir, 'ssh'), { ...options.sshd, env: { ...siteEnv, ...options.sshd?.env } });
  const stopDaemons = () =>
    Promise.all([sshd.daemon, controller, munge, ...Object.values(slurmd)].map((d) => d.stop()));

  try {
    await eventually('munged', () => existsSync(join(dir, 'run/munge.sock')), 30_000);
    controller.start();
    const nodeStates = async () => {
      if (!controller.running) throw new Error(`slurmctld refused its configuration: see ${dir}/log.`);
      return (await run('sinfo', '-h', '-N', '-o', '%t').catch(() => '')).trim();
    };
    await eventually('slurmctld', async () => existsSync(join(dir, 'state/clustername')) || nodeStates(), 60_000);
    for (const daemon of Object.values(slurmd)) daemon.start();
    const ready = options.requireIdle === false ? /^(?!unk)\w+$/ : /^idle$/;
    const registered = async () => (await nodeStates()).split('\n').every((state) => ready.test(state));
    await eventually(`the nodes to register (see ${dir}/log)`, registered, 60_000);
  } catch (error) {
    await stopDaemons();
    throw error;
  }

  async function stop(): Promise<void> {
    if (controller.running) {
      // Job steps outlive their slurmd, so they must end first.
      await run('scancel', '--signal=KILL', `--user=${userInfo().username}`).catch(() => {});
      await eventually('the queue to empty', async () => !(await run('squeue', '-h')), 5000).catch(() => {});
    }
    await stopDaemons();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }

  return { ...sshd, dir, confDir, env, run, controller, slurmd, stop };
}
