import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openFolder } from '../../main/cluster/folder';
import { TEMPLATES } from '../../main/cluster/generate/templates';
import { lex } from '../../main/cluster/syntax/lexer';
import { scratchFolder, slipway } from '../support/cli';
import { startLoopbackCluster } from '../support/loopback-cluster';

// The test cluster has its own hosts, users and folders, and may not create cgroups.
const REPLACED = /^(SlurmctldHost|SlurmUser|StateSaveLocation|SlurmdSpoolDir|ProctrackType|TaskPlugin)$/;

/** Starts real daemons on a template of two nodes, with stand-in device files. */
async function start(template, edit = (files) => files) {
  const dir = scratchFolder();
  await slipway(['cluster', 'new', 'lab', '--template', template, '--nodes', 'n[01-02]', '--out', dir]);
  const { 'slurm.conf': conf, ...files } = edit((await openFolder(dir)).files);
  const text = conf.replace('/etc/slurm', '$DIR/etc');
  const options = { settings: {}, nodes: {}, partitions: [] as string[] };
  for (const { pairs, from, to } of lex(text, 'slurm.conf')) {
    const [{ key, value, to: rest }] = pairs;
    if (key === 'NodeName') options.nodes = { n01: text.slice(rest, to), n02: text.slice(rest, to) };
    else if (key === 'PartitionName') options.partitions.push(text.slice(from, to));
    else if (!REPLACED.test(key)) options.settings[key] = value;
  }
  files['gres.conf'] = files['gres.conf'].replaceAll('/dev/', '$DIR/dev/');
  const cluster = await startLoopbackCluster({ ...options, files });
  onTestFinished(() => cluster.stop());
  const PATTERN = /^(_?VE|_NEC|PBS_|SLURM_GPUS_ARE|SLURM_JOB_ID)/;
  /** The prolog's variables in each task. */
  async function tasks(...args) {
    const lines = (await cluster.run('srun', '--label', ...args, 'env')).split('\n');
    const found: Record<string, string>[] = [];
    for (const [, task, name, value] of lines.map((line) => /^ *(\d+): (\w+)=(.*)/.exec(line) ?? [])) {
      if (PATTERN.test(name)) (found[Number(task)] ??= {})[name] = value;
    }
    return found;
  }
  const nodes = (await cluster.run('sinfo', '-h', '-N', '-o', '%N %t %G')).trim().split('\n');
  return { cluster, nodes, tasks };
}

it.each(Object.entries(TEMPLATES))(
  'Slurm runs the %s template',
  async (name, { group }: any) => {
    const { nodes, tasks } = await start(name);
    const gres = group.devices
      ? `gpu:${group.deviceType}:${group.devices}(S:${group.sockets > 1 ? '0-1' : 0})`
      : '(null)';
    expect(nodes).toEqual([`n01 idle ${gres}`, `n02 idle ${gres}`]);

    const seen = await tasks(
      '-N2',
      '--ntasks-per-node=2',
      ...(group.devices ? [`--gpus-per-node=${group.devices}`] : []),
    );
    const { SLURM_JOB_ID } = seen[0];
    const list = Array.from({ length: group.devices }, (_, slot) => slot);
    const expected = (task) => ({
      SLURM_GPUS_ARE_VES: '1',
      _VENODELIST: list.join(' '),
      VEDA_VISIBLE_DEVICES: list.join(' '),
      _NECMPI_VE_NODELIST: list.join(' '),
      _NECMPI_VE_NUM_NODES: String(group.devices),
      VE_NODE_NUMBER: String(task % 2),
      _NECMPI_VH_NUM_NODES: '2',
      _NECMPI_VH_NODENUM: String(task >> 1),
      _NECMPI_JOBTYPE: 'BATCH',
      PBS_JOBID: SLURM_JOB_ID,
      _NEC_HCA_LIST_MPI: list.map((slot) => `mlx5_${slot >> 2}:1`).join(' '),
    });
    expect(seen).toEqual(
      [0, 1, 2, 3].map((task) => ({ SLURM_JOB_ID, ...(name.startsWith('a300') && expected(task)) })),
    );
  },
  120_000,
);

it('the prolog tells VEs from GPUs on one node, by slot, in steps and in batch scripts', async () => {
  const { cluster, tasks } = await start('a300-2', (files) => ({
    ...files,
    'slurm.conf': files['slurm.conf'].replace('gpu:ve1:2', 'gpu:ve1:2,gpu:a100:1'),
    'gres.conf': 'nodename=x,n[01-02] Name=gpu \\\n Type=ve1 File=/dev/veslot[2,5] # cards\nInclude more.conf\n',
    'more.conf': 'Name=gpu Type=a100 File=$DIR/dev/nvidia0\n',
    'vehca.conf': '2 => a:1\n5 => b:1,a:1\n',
  }));
  expect(Object.keys((await tasks('--gpus=a100:1'))[0])).toEqual(['SLURM_JOB_ID']);
  expect(await tasks('-N1', '-n2', '--gpus-per-task=1')).toMatchObject([
    { VE_NODE_NUMBER: '2', _NECMPI_JOBTYPE: 'DISTRIB' },
    { VE_NODE_NUMBER: '5' },
  ]);

  const show = `sh -c 'echo "[$_VENODELIST|$_NEC_HCA_LIST_MPI]"'`;
  const [script, output] = [join(cluster.dir, 'job.sh'), join(cluster.dir, 'job.out')];
  writeFileSync(script, `#!/bin/sh\n${show}\nsrun --gres=gpu:ve1:1 ${show}\nsrun --gres=none ${show}\n`);
  await cluster.run('sbatch', '--wait', '--gres=gpu:ve1:2', `--output=${output}`, script);
  expect(readFileSync(output, 'utf8')).toBe('[2 5|a:1 b:1,a:1]\n[2|a:1]\n[|]\n');
}, 120_000);
