import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { analyse, errorsOf } from '../../main/cluster/analyse';
import { nearestRelease } from '../../main/cluster/release';
import { KEY_TABLE } from '../../main/cluster/schema/key-table';
import { parseDated } from '../../main/cluster/schema/keys';
import { scratchFolder } from '../support/cli';

const release = nearestRelease(spawnSync('slurmd', ['-V'], { encoding: 'utf8' }).stdout);
const numRuns = Number(process.env.SLIPWAY_ORACLE_RUNS ?? 120);
const SLURM_CONF = `ClusterName=c
SlurmctldHost=localhost(127.0.0.1)
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
GresTypes=gpu,nic,shard,mps
NodeName=n1 NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=4`;

const pair = (key: string, ...values: string[]) => fc.constantFrom(...values).map((value) => `${key}=${value}`);
const rarely = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant('') }, arbitrary);
const lines = (line, maxLength) => fc.array(line, { minLength: 1, maxLength }).map((list) => `${list.join('\n')}\n`);

const gresLine = fc
  .tuple(
    fc.constantFrom(
      'Name=gpu',
      'name = gpu',
      'NodeName=n1 Name=gpu',
      'NodeName=n[1] Name=gpu',
      'Name=nic',
      'Name=fpga',
    ),
    fc.constantFrom('File=$0', 'File=$1', 'Files=$[2-3]', 'File="$0,$1"', 'MultipleFiles=$[0-1]', ''),
    rarely(pair('Type', 'a', 'b')),
    rarely(pair('Count', '1', '2', '0', '01', '+1', '1K', '1x', '-1')),
    rarely(
      pair('Flags', 'CountOnly', 'nvidia_gpu_env', 'no_gpu_env', 'amd_gpu_env,opencl_env', 'opencl_env,CountOnly'),
    ),
    rarely(
      fc.constantFrom('Links=-1,0', 'Links=x', 'Cores=0', 'Cores=x', 'MultipleFiles=$2', 'Core=0', 'x', '# c', 'Type='),
    ),
  )
  .map((words) => words.join(' '));
const autoDetectLine = fc.constantFrom('AutoDetect=off', 'NodeName=n1 AutoDetect=off', 'AutoDetect=x', 'Type=a');
const gresConf = lines(fc.oneof({ weight: 8, arbitrary: gresLine }, autoDetectLine), 2);

// Which cgroup plugins load depends on the machine.
const cgroupKeys = Object.values(KEY_TABLE.cgroup)
  .flatMap(parseDated)
  .filter(({ name }) => name !== 'CgroupPlugin');
const cgroupValues = ['1', '0', 'yes', 'No', 'on', '95.5', '95%', '1e2', '0x10', '08', '1k', '-1', 'inf', '""', '1 x'];
const cgroupConf = lines(
  fc.constantFrom(...cgroupKeys).chain(({ name }) => pair(name, ...cgroupValues)),
  1,
);

/** Why slurmd refuses the files, by its own account and by ours. `$` stands for the stem of four device files. */
function judge() {
  const dir = scratchFolder();
  for (const index of [0, 1, 2, 3]) symlinkSync('/dev/null', join(dir, `gpu${index}`));
  const env = { ...process.env, SLURM_CONF: join(dir, 'slurm.conf') };
  return (name: string, sample: string, gres = 'gpu:2') => {
    const files = { 'slurm.conf': `${SLURM_CONF} Gres=${gres}\n`, [name]: sample.replaceAll('$', join(dir, 'gpu')) };
    for (const [file, text] of Object.entries(files)) writeFileSync(join(dir, file), text);
    // With -G, slurmd reads its files, prints the devices and ends.
    const { status, stderr } = spawnSync('slurmd', ['-G', '-N', 'n1'], { env, encoding: 'utf8', timeout: 30_000 });
    const ours = errorsOf(analyse(files, { release })).filter(({ message }) => message.includes('will not start'));
    // A repeated device stops slurmd only if the node uses both lines.
    const agrees = status === 0 ? ours.every(({ code }) => code === 'duplicate-device') : ours.length > 0;
    return { gres, sample, stderr, ours, agrees, refused: status !== 0 };
  };
}

const shardedNode = fc
  .constantFrom('shard:8', 'shard:a:8', 'shard:a:4,shard:b:4', 'mps:200')
  .map((shared) => `gpu:a:1,gpu:b:1,${shared}`);
const shardLines = fc.constantFrom(
  '',
  'Name=shard Count=8',
  'Name=shard Count=4',
  'Name=shard Count=8 File=$[0-1]',
  'Name=shard Type=a Count=4\nName=shard Type=b Count=4',
  'Name=shard Type=a Count=4 File=$0\nName=shard Type=b Count=4 File=$1',
  'Name=mps Count=100 File=$0',
  'Name=mps Count=200',
);
const GPUS = 'Name=gpu Type=a File=$0\nName=gpu Type=b File=$1\n';

it.each([
  ['gres.conf', gresConf.map((text) => ['gres.conf', text])],
  ['cgroup.conf', cgroupConf.map((text) => ['cgroup.conf', text])],
  ['shards and MPS', fc.tuple(shardLines, shardedNode).map(([text, gres]) => ['gres.conf', `${GPUS}${text}\n`, gres])],
])(
  'accepts and refuses %s as slurmd does',
  (_, arbitrary) => {
    const verdictOn = judge();
    const verdicts = fc.sample(arbitrary, { seed: 7, numRuns }).map((sample) => verdictOn(...sample));
    expect(verdicts.filter(({ agrees }) => !agrees)).toEqual([]);
    const share = verdicts.filter(({ refused }) => refused).length / numRuns;
    expect(Math.min(share, 1 - share)).toBeGreaterThan(0.1);
  },
  300_000,
);
