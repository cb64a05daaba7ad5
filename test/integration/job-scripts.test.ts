import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { loadCluster } from '../../main/cluster/load';
import { coreCount, type Cluster } from '../../main/cluster/model';
import { parseIds } from '../../main/cluster/syntax/values';
import { expandHostlist } from '../../main/cluster/hostlist';
import { JobError } from '../../main/jobs/job-error';
import type { Plan } from '../../main/jobs/plan';
import { planForAnyCluster } from '../../main/jobs/portable';
import { listRanks } from '../../main/jobs/ranks';
import { writeScript } from '../../main/jobs/script';
import {
  AWKWARD_WORDS,
  REPORT_RANK,
  jobOf,
  mixedCluster,
  planOf,
  randomJob,
  readReports,
  renamed,
  rfcGroups,
} from '../support/jobs';
import { execute } from '../support/loopback';
import { startLoopbackCluster, type LoopbackCluster } from '../support/loopback-cluster';

const SEED = Number(process.env.SLIPWAY_TEST_SEED ?? 7);
const RANDOM_JOBS = Number(process.env.SLIPWAY_TEST_JOBS ?? 12);
const NEC = resolve('test/support/jobs/nec');
const WAIT = 600_000;

let slurm: LoopbackCluster;
let cluster: Cluster;

beforeAll(async () => {
  const gres = `NodeName=aurora[0-2] Name=gpu Type=ve1 File=$DIR/dev/veslot[0-1]
NodeName=gpu0 Name=gpu Type=a100 File=$DIR/dev/nvidia[0-3] Cores=0-15
NodeName=gpu0 Name=gpu Type=a100 File=$DIR/dev/nvidia[4-7] Cores=16-31
`;
  slurm = await startLoopbackCluster({ files: { 'gres.conf': gres } });
  cluster = await loadCluster(slurm.confDir, {
    release: (await slurm.run('sinfo', '--version')).match(/\d+\.\d+/)![0],
  });
}, 120_000);
afterAll(() => slurm?.stop());

/** Submits the plan's script in a folder with an awkward name, and waits for the job to end. */
async function submit(plan: Plan, env = {}) {
  const dir = mkdtempSync(join(slurm.dir, 'my job '));
  writeFileSync(join(dir, 'job.sh'), writeScript(plan));
  const options = { cwd: dir, env: { ...slurm.env, ...env } };
  const { stdout } = await execute('sbatch', ['--parsable', '-o', 'log', '--open-mode=append', 'job.sh'], options);
  for (;;) {
    const details = await slurm.run('scontrol', 'show', 'job', stdout.trim());
    const states = [...details.matchAll(/JobState=(\w+)/g)].map((match) => match[1]);
    if (states.every((state) => !/PENDING|RUNNING|COMPLETING|CONFIGURING/.test(state))) {
      const log = readFileSync(join(dir, 'log'), 'utf8');
      return { dir, state: states[0], log, reports: readReports(dir), context: `${log}\n${writeScript(plan)}` };
    }
    await new Promise((done) => setTimeout(done, 400));
  }
}

/** The physical cores and the devices that Slurm allocated, by node. */
function allocations(details: string) {
  const lines = details.matchAll(/^ +Nodes=(\S+) CPU_IDs=(\S+) Mem=\d+ GRES=(?:gpu:\w+:(\d+))?/gm);
  return new Map(
    [...lines].flatMap(([, hostlist, cpus, devices]) =>
      expandHostlist(hostlist).map((name) => {
        const node = cluster.nodes.find((one) => one.name === name)!;
        const cores = new Set(parseIds(cpus)!.map((cpu) => Math.floor(cpu / (node.cpus / coreCount(node)))));
        return [name, { cores: cores.size, devices: Number(devices ?? 0) }] as const;
      }),
    ),
  );
}

async function expectAsPlanned(plan: Plan, expect: typeof import('vitest').expect) {
  const setup = ['scontrol --details show job "$SLURM_JOB_ID" > allocation'];
  const { state, reports, context, dir } = await submit({ ...plan, job: { ...plan.job, setup } });
  const details = readFileSync(join(dir, 'allocation'), 'utf8');
  const ranks = listRanks(plan);
  expect(state, context).toBe('COMPLETED');
  expect(details).toContain(`JobName=${plan.job.name}\n`);
  expect(existsSync(join(dir, 'injected'))).toBe(false);
  expect(
    reports.map(({ rank, threads, args, note }) => ({ rank, threads, args, note })),
    context,
  ).toEqual(
    ranks.map(({ rank, group, cores }) => {
      const { arguments: args, environment } = plan.job.groups[group];
      return { rank, threads: String(cores.length), args, note: environment.NOTE ?? '' };
    }),
  );
  const places = (list: { node: string; devices: unknown[] }[]) =>
    renamed(list.map(({ node, devices }) => [node, ...devices.map((device) => `${node} ${device}`)]));
  expect(places(reports), context).toEqual(places(ranks));
  const held = allocations(details);
  const drawn = ranks.map(({ node }) => plan.components.find(({ nodes }) => nodes.some(({ name }) => name === node))!);
  expect(
    reports.map(({ node }) => held.get(node)),
    `${details}${context}`,
  ).toEqual(drawn.map(({ tasks, coresPerTask, devices }) => ({ cores: tasks * coresPerTask, devices })));
}

const group = (keys: object) => ({ executable: REPORT_RANK, process_type: 'MPI', ...keys });

function fits(job: object) {
  try {
    return planOf(job, mixedCluster()) !== undefined;
  } catch (error) {
    if (error instanceof JobError) return false;
    throw error;
  }
}

describe.concurrent('on the real Slurm', { timeout: WAIT }, () => {
  const randomJobs = fc.sample(randomJob.filter(fits), { seed: SEED, numRuns: RANDOM_JOBS, unbiased: true });
  test.for(randomJobs)('random job %# lands as planned', (job, { expect }) =>
    expectAsPlanned(planOf(job, cluster), expect),
  );

  const ve = { gpus_per_process: 1, gpu_type: 'VE', ve_mode: 'offload' };
  test.for<[string, object]>([
    [
      'a group split over unlike nodes',
      { groups: [group({ processes: 6, nodes: 0.5 }), group({ cores_per_process: 12 })] },
    ],
    ['a first group that could take the nodes of the second', { groups: [group({}), group({ processes: 6, ...ve })] }],
    ['a first group that Slurm keeps off the GPU node by itself', { groups: [group({}), group({ gpu_type: 'CUDA' })] }],
    ['more groups than nodes', { groups: [1, 2, 3, 1, 2].map((n) => group({ processes: n, cores_per_process: n })) }],
    ['steps', { allocation: 'steps', groups: [group({ processes: 3, ...ve }), group({ arguments: AWKWARD_WORDS })] }],
    ['shared nodes', { allocation: 'shared', groups: [group({ processes: 5 }), group({ processes: 3, ...ve })] }],
    [
      'mpirun on several nodes',
      { launcher: 'mpirun', groups: [group({ processes: 3 }), group({ processes: 3, ...ve })] },
    ],
  ])('%s', ([, job], { expect }) => expectAsPlanned(planOf(job, cluster), expect));

  test.for(['srun', 'mpirun'] as const)("the RFC's example is one MPI world under %s", async (launcher, { expect }) => {
    const program = join(slurm.dir, `mpi world ${launcher}`);
    execFileSync('mpicc', ['test/support/jobs/mpi-world.c', '-o', program]);
    const { state, log } = await submit(planOf({ groups: rfcGroups(program) }, cluster, { launcher }));
    expect(state, log).toBe('COMPLETED');
    expect(log.match(/^\w+ \d of .*/gm)!.sort()).toEqual([
      ...[0, 1, 2, 3, 4, 5].map((rank) => `ocean ${rank} of 7, sum 21`),
      'writer 6 of 7, sum 21',
    ]);
  });

  test.for([1, 2])('a sweep over %i groups runs every point', async (groups, { expect }) => {
    const job = {
      sweep: { a: ['x y', '$z'], b: [1] },
      groups: Array(groups).fill(group({ arguments: ['{{a}}={{b}}'] })),
    };
    const plan = planOf(job, cluster);
    expect(plan.array).toBe(groups === 1);
    const { reports, context } = await submit(plan);
    expect(
      reports.map(({ args }) => args[0]),
      context,
    ).toEqual(['x y=1', '$z=1'].flatMap((one) => Array(groups).fill(one)));
  });

  test('a script for any cluster gives each rank its threads and its own devices', async ({ expect }) => {
    const gpu = group({
      processes: 3,
      cores_per_process: 2,
      gpus_per_process: 2,
      gres_type: 'a100',
      mem_per_process: '1G',
    });
    const { state, reports, context } = await submit(
      planForAnyCluster(jobOf({ groups: [gpu, group({ processes: 14 })] })),
    );
    expect(state, context).toBe('COMPLETED');
    expect(reports.map(({ threads, devices }) => `${threads} ${devices.length}`)).toEqual([
      ...Array(3).fill('2 2'),
      ...Array(14).fill('1 0'),
    ]);
    expect(new Set(reports.flatMap(({ devices }) => devices)).size).toBe(6);
  });

  test('a failed rank fails the job', async ({ expect }) => {
    const groups = [group({}), group({ process_type: 'POSIX', arguments: ['fail'] })];
    expect((await submit(planOf({ groups }, cluster))).state).toBe('FAILED');
  });

  describe("with stand-ins for NEC's MPI", () => {
    const native = (processes: number, args = AWKWARD_WORDS) =>
      group({ processes, gpus_per_process: '1/8', gpu_type: 'VE', arguments: args });

    async function submitNec(job: object, hasSmpirun = true) {
      const path = hasSmpirun ? `${NEC}:${process.env.PATH}` : process.env.PATH;
      const env = { PATH: path, NEC_MPIRUN: join(NEC, 'mpirun'), MPIDPATH: join(NEC, 'mpid') };
      const result = await submit(planOf(job, cluster), env);
      const read = (name: string) => readFileSync(join(result.dir, name), 'utf8').trim();
      const files = readdirSync(result.dir).sort();
      return {
        ...result,
        files,
        read,
        command: read('mpirun.arguments').replaceAll(/\S+rank_\S+/g, 'PROGRAM'),
        daemons: files.filter((name) => name.startsWith('mpid.')).map((name) => read(name).split(' ')),
      };
    }

    test('one node needs only mpirun', async ({ expect }) => {
      const { state, command, daemons, reports, context, files } = await submitNec({ groups: [native(16)] });
      expect([state, command, daemons], context).toEqual(['COMPLETED', '-np 16 PROGRAM', []]);
      expect(reports.map(({ args }) => args)).toEqual(Array(16).fill(AWKWARD_WORDS));
      expect(files.filter((name) => name.startsWith('.'))).toEqual([]);
    });

    test.for([true, false])("two nodes run with the site's smpirun: %s", async (hasSmpirun, { expect }) => {
      const { state, command, daemons, reports, files, context } = await submitNec(
        { groups: [native(32)] },
        hasSmpirun,
      );
      expect([state, command], context).toEqual(['COMPLETED', '-nn 2 -ppn 16 PROGRAM']);
      expect(files.includes('smpirun.used')).toBe(hasSmpirun);
      expect(daemons.map(([, , , devices]) => devices)).toEqual(['0,1', '0,1']);
      expect(reports.map(({ args }) => args)).toEqual(Array(32).fill(AWKWARD_WORDS));
    });

    test('a failed rank fails the job although smpirun succeeds', async ({ expect }) => {
      const { state, files } = await submitNec({ groups: [native(18, ['fail'])] });
      expect([state, files.includes('smpirun.used')]).toEqual(['FAILED', true]);
    });

    test.for(['hetjob', 'shared'])(
      'the hybrid job has a daemon for each segment and node: %s',
      async (allocation, { expect }) => {
        const run = await submitNec({ allocation, groups: [group({ mem_per_process: '4G' }), native(32)] });
        expect([run.state, run.command], run.context).toEqual(['COMPLETED', '-vh -np 1 PROGRAM : -np 32 PROGRAM']);
        expect(run.files).not.toContain('smpirun.used');
        expect(run.daemons.map(([number, total, , devices]) => `${number}/${total} ${devices}`)).toEqual([
          '0/3 none',
          '1/3 0,1',
          '2/3 0,1',
        ]);
        expect(run.read('hosts').split('\n')).toEqual(run.daemons.map(([, , node]) => node));
        expect(run.reports.map(({ rank }) => rank)).toEqual([...Array(33).keys()]);
      },
    );
  });
});
