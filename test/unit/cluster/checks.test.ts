import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inspectionOf } from '../../../main/api/clusters/inspect';
import { analyse } from '../../../main/cluster/analyse';
import { effectiveRules, readRules } from '../../../main/cluster/vehca/rules';
import { fixAll } from '../../../main/cluster/fix';
import { NODE, errors, found, site } from './site';

describe('slurm.conf', () => {
  it.each([
    ['KillWiat=3', 'error unknown-key'],
    ['ConstrainCores=yes', 'error unknown-key'],
    ['KillWait=3 WaitTime=4', 'error one-key-per-line'],
    ['KillWait=', 'error syntax'],
    ['KillWait=08', 'error bad-number'],
    ['KillWait=010', 'warning octal-number'],
    ['KillWait=70000', 'error bad-number'],
    ['UsePAM=maybe', 'error bad-value'],
    ['SchedulerType=sched/backfil', 'error bad-value'],
    ['SchedulerType=sched/builtin', 'warning needs-backfill'],
    ['CacheGroups=0', 'error removed-key'],
    ['GetEnvTimeout=2', 'warning defunct-key'],
    [' Include x', 'error syntax'],
    ['Include x', 'error include-missing'],
    ['Include *.conf', 'error include-pattern'],
    ['NodeName=n2', 'error duplicate-node'],
    ['NodeName=ALL RealMemory=9', 'error reserved-name'],
    ['NodeName=DEFAULT NodeAddr=a', 'error default-address'],
    ['NodeName=m[1-3] NodeAddr=a,b RealMemory=9', 'error address-count'],
    ['NodeName=m CPUs=20 Sockets=2 CoresPerSocket=8 RealMemory=9', 'error topology'],
    ['NodeName=m RealMemory=64G', 'error bad-number'],
    ['NodeName=m', 'warning no-memory'],
    ['NodeName=m RealMemory=9 Gres=fpga:1', 'error gres-not-in-types'],
    ['NodeName=m RealMemory=9 Gres=gpu:a:1,gpu:1', 'error gres-mixed-types'],
    ['NodeName=m RealMemory=9 Gres=gpu:2', 'warning no-gres-conf'],
    ['NodeName=m RealMemory=9 Gres=gpu:2 State=CLOUD', 'error no-gres-conf'],
    ['PartitionName=p Nodes=n[1-3] Default=YES', 'error undefined-node'],
    ['PartitionName=p Nodes=ALL Default=YES MaxTime=2h', 'error bad-time'],
    ['PreemptMode=REQUEUE', 'error conflict'],
    ['SelectTypeParameters=CR_Memory', 'error conflict'],
    ['Licenses=ansys:many', 'error conflict'],
    ['AccountingStorageTRES=cpu,gres/gpu', 'error tres'],
    ['PartitionName=p Nodes=ALL Default=YES TRESBillingWeights="CPU=1,Mem=.25G,GRES/gpu=2"', 'error tres'],
    ['NodeSet=s Nodes=n3', 'warning undefined-node'],
    ['NodeSet=s Nodes=n[1-3]\nPartitionName=p Nodes=s Default=YES', 'error undefined-node'],
    ['MCSPlugin=mcs/group', 'error conflict'],
    ['PrivateData=jobs,usgae', 'warning bad-value'],
    ['AcctGatherEnergyType=acct_gather_energy/rap', 'error bad-value'],
    ['PartitionName=p Nodes=ALL Default=YES Alternate=q', 'warning undefined-partition'],
  ])('%s gives one %s', (line, diagnostic) => {
    expect(found(site(`${NODE}\n${line}`))).toEqual([`slurm.conf:2 ${diagnostic}`]);
  });

  it('takes GPU accounting and billing with slurmdbd', () => {
    const accounting = `AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageTRES=gres/gpu,license/ansys
Licenses=ansys:4,flex@host:2,other
PartitionName=p Nodes=ALL Default=YES TRESBillingWeights="CPU=1.0,Mem=0.25G,GRES/gpu:a100=2"`;
    expect(found(site(`${NODE}\n${accounting}`))).toEqual([]);
  });

  it('tells NoOverMemoryKill from OverMemoryKill', () => {
    const killing = (word) => errors(site(`JobAcctGatherParams=${word}`, { 'cgroup.conf': 'ConstrainRAMSpace=yes' }));
    expect([killing('NoOverMemoryKill'), killing('OverMemoryKill')]).toEqual([[], ['slurm.conf:1 error conflict']]);
  });

  it.each([
    ['KillWiat=3', 'KillWait=3'],
    ['SchedulerParameters=bf_continue,\\\n  bf_window=60', 'SchedulerParameters=bf_continue,bf_window=60'],
    ['NodeName=m ThreadPerCores=1 RealMemory=9', 'NodeName=m ThreadsPerCore=1 RealMemory=9'],
    ['SelectType=select/cons_tes', 'SelectType=select/cons_tres'],
    ['ProctrackType=p,roctrack/cgroup', 'ProctrackType=proctrack/cgroup'],
    ['CacheGroups=0 # old', '# old'],
    ['AccountingStoreJobComment=YES\nAccountingStoreJobComment=NO\nKillWait=3', 'KillWait=3'],
    ['KillWait=3 # why\nKillWait=3', 'KillWait=3 # why'],
  ])('mends %j', (written, mended) => expect(fixAll(site(written)).files).toEqual(site(mended)));

  it.each([
    'NodeName=m CPUs=8 GPUs=4',
    'MaxMemPerGPU=100',
    'MinMemPerNode=5',
    'DefMemPerPU=5',
    'MaxJobs=100',
    'SlurmdbdPort=6819',
    'SlurmdDebug=debug6',
    'Include a.conf\nInclude a.conf',
  ])('does not guess at %j', (written) => {
    const files = site(written, { 'a.conf': 'KillWait=3\n' });
    expect(fixAll(files).files).toEqual(files);
  });

  it('reports every bad line, on its physical line', () => {
    expect(found(site(`what\n${NODE} \\\n  Weigt=x\nUsePAM=2`))).toEqual([
      'slurm.conf:1 error syntax',
      'slurm.conf:3 error unknown-key',
      'slurm.conf:3 error bad-number',
      'slurm.conf:4 error bad-value',
    ]);
  });

  it.each([
    ['slurm.conf', 'SelectType=select/cons_res', '23.02', '23.11'],
    ['slurm.conf', 'AccountingStoreJobComment=YES', '20.11', '21.08'],
    ['slurm.conf', 'MetricsType=metrics/openmetrics', '25.11', '25.05'],
    ['slurm.conf', 'NodeName=m[1-2]-ib', '23.11', '23.02'],
    ['slurm.conf', 'NodeName=m CPUs=2 Sockets=2 CoresPerSocket=4', '23.02', '22.05'],
    ['slurm.conf', 'SelectType=select/cons_tres\n#SelectTypeParameters', '21.08', '20.11'],
    ['cgroup.conf', 'TaskAffinity=yes', '20.11', '21.08'],
    ['cgroup.conf', 'TaskAffinity=no', '21.08', '22.05'],
    ['cgroup.conf', 'ConstrainKmemSpace=no', '23.02', '23.11'],
  ])('in %s, %s suits %s but not %s', (file, line, good, bad) => {
    const files = file === 'slurm.conf' ? site(`${line}\n${NODE}`) : site(NODE, { [file]: line });
    expect(errors(files, good)).toEqual([]);
    expect(errors(files, bad)).toEqual([expect.stringContaining(`${file}:1 `)]);
  });

  it('takes Windows line ends as Slurm does, and names what Slurm cannot read', () => {
    const text = site()['slurm.conf'];
    const saved = (content) => found({ ...site(), 'slurm.conf': content });
    expect(saved(text.replaceAll('\n', '\r\n'))).toEqual([]);
    expect(saved(`\uFEFF${text}`)).toEqual(['slurm.conf:1 error byte-order-mark']);
    expect(saved(text.replaceAll('\n', '\r'))).toEqual(['slurm.conf:1 error line-ends']);
    expect(fixAll({ 'slurm.conf': text.replaceAll(' ', '\u00A0') }).files['slurm.conf']).toBe(text);
    expect(saved(Buffer.from(text, 'utf16le').toString())).toEqual(['slurm.conf:1 error encoding']);
  });
});

describe('gres.conf', () => {
  const withGres = (gres, text, more = '') => site(`${NODE} Gres=${gres}${more}`, { 'gres.conf': text });
  const both = (code, line = 1) => [`slurm.conf:1 error ${code}`, `gres.conf:${line} error ${code}`];
  const TWO = 'Name=gpu File=/dev/nvidia[0-1]';

  it.each([
    ['gpu:2', TWO, []],
    ['gpu:a:2', 'AutoDetect=nvml', []],
    ['gpu:a100:2', `${TWO} type=a100 Count=2 Cores=4-7`, []],
    ['gpu:1g.5gb:1', 'Name=gpu Type=1g.5gb MultipleFiles=/dev/a,/dev/b', []],
    ['gpu:3', TWO, both('gres-count')],
    ['gpu:1', TWO, both('gres-count')],
    ['gpu:a:2', `${TWO} Type=b`, both('gres-type')],
    ['gpu:a:2', TWO, both('gres-type')],
    ['gpu:2', `NodeName=n1 ${TWO}`, ['slurm.conf:1 error gres-count']],
    ['gpu:2', `NodeName=n[1-3] ${TWO}`, ['gres.conf:1 warning undefined-node']],
    ['gpu:2', 'AutoDetect=nvml\nNodeName=n2 AutoDetect=off', ['slurm.conf:1 error gres-count']],
    [
      'gpu:2',
      'Name=gpu\nName=gpu',
      ['gres.conf:1 error gres-no-file', 'gres.conf:2 error gres-duplicate', 'gres.conf:2 error gres-no-file'],
    ],
    ['gpu:a:2', 'Name=gpu Type=a Count=2', ['gres.conf:1 error gres-no-file']],
    ['gpu:2', `${TWO} Count=3`, ['gres.conf:1 error gres-count-files']],
    ['gpu:3', `${TWO}\nName=gpu File=/dev/nvidia1`, ['gres.conf:2 error duplicate-device']],
    [
      'gpu:3',
      `${TWO}\nName=gpu Type=a File=/dev/nvidia2`,
      ['slurm.conf:1 info gres-type-dropped', 'gres.conf:1 error gres-mixed'],
    ],
    ['gpu:2', `${TWO} Cores=0-16`, ['gres.conf:1 error cores-range']],
    ['gpu:2', `${TWO} Cores=0-3,8-11`, ['gres.conf:1 error cores-as-threads']],
    ['gpu:2', `${TWO} Flags=no_gpu_env,amd_gpu_env`, ['gres.conf:1 error gres-flags']],
    ['gpu:2', 'Name=gpu Flie=/dev/nvidia[0-1]', ['gres.conf:1 error unknown-key']],
    ['gpu:2', 'Name=gpu File=nvidia[0-1]', ['gres.conf:1 error device-missing']],
    ['gpu:VE1:1', 'Name=gpu Type=VE1 File=/dev/veslot0', ['gres.conf:1 error ve-type']],
  ])('Gres=%s with %j', (gres, text, expected) => {
    expect(found(withGres(gres, text)).filter((line) => !line.includes('cores-limit'))).toEqual(expected);
  });

  it.each([
    ['gpu:2,shard:8', TWO, []],
    ['gpu:2,shard:8', `${TWO}\nName=shard Count=8`, []],
    ['gpu:2,shard:16', `${TWO}\nName=shard Count=8`, both('gres-count', 2)],
    ['gpu:a:2,shard:a:8', `${TWO} Type=a\nName=shard Count=8 File=/dev/nvidia[0-1]`, []],
    ['nic:3', 'Name=nic File=/dev/nic[0-1]', both('gres-count')],
    ['nic:3', 'Name=nic Count=2', []],
    ['gpu:2', 'AutoDetect=nvidai', ['gres.conf:1 error autodetect']],
    ['gpu:2', `AutoDetect=nvidai\n${TWO}`, []],
    ['gpu:2 State=FUTURE', 'AutoDetect=off', []],
    ['gpu:3', `${TWO}\nName=gpu File=/dev/nvidia2 Flags=amd_gpu_env`, ['gres.conf:2 error gres-flags']],
    ['gpu:3', `${TWO} Flags=amd_gpu_env\nName=gpu File=/dev/nvidia2`, []],
    ['gpu:2\nSlurmdParameters=numa_node_as_socket', `${TWO} Cores=0-1`, []],
  ])('has these errors for Gres=%s with %j', (gres, text, expected) => {
    expect(errors(withGres(gres, text, '\nGresTypes=gpu,shard,nic'))).toEqual(expected);
  });

  it('checks each of many lines that share their devices', () => {
    const shapes = ['2 Gres=gpu:2', '2 Gres=gpu:2', '1 Gres=gpu:2', '2 Gres=gpu:3', '2 Gres=gpu:3'];
    const lines = shapes.map((rest, index) => `NodeName=m${index} CoresPerSocket=4 Sockets=${rest}`);
    expect(errors(site(lines.join('\n'), { 'gres.conf': `NodeName=m[0-4] ${TWO} Cores=0-7` }))).toEqual([
      'slurm.conf:4 error gres-count',
      'slurm.conf:5 error gres-count',
      'gres.conf:1 error gres-count',
      'gres.conf:1 error cores-range',
    ]);
  });

  it('lowers the type of a Vector Engine only to match the node', () => {
    const mended = (gres) => fixAll(withGres(gres, 'Name=gpu Type=VE1 File=/dev/veslot0')).files['gres.conf'];
    expect(mended('gpu:ve1:1')).toContain('Type=ve1');
    expect(mended('gpu:VE1:1')).toContain('Type=VE1');
  });

  it.each([
    ['0-1', '24.05', '24.11'],
    ['0-7', '25.05', '25.11'],
  ])('takes Cores=%s up to %s', (cores, good, bad) => {
    const files = site('NodeName=n Sockets=4 CoresPerSocket=4 Gres=gpu:2', { 'gres.conf': `${TWO} Cores=${cores}` });
    expect(found(files, good)).toContain('gres.conf:1 warning cores-sockets');
    expect(found(files, good)).toContain('gres.conf:1 info cores-limit-jobs');
    expect(errors(files, bad)).toEqual(['gres.conf:1 error cores-sockets']);
  });

  it('is sure that a line without NodeName reaches other nodes only on a configless site', () => {
    const others = '\nNodeName=cpu RealMemory=9';
    expect(found(withGres('gpu:2', TWO, others))).toEqual(['gres.conf:1 warning device-missing']);
    const configless = withGres('gpu:2', TWO, `${others}\nSlurmctldParameters=enable_configless`);
    expect(found(configless)).toEqual(['gres.conf:1 error device-missing']);
  });

  it('asks for what GPU jobs need', () => {
    const files = withGres('gpu:2', TWO, '\nSelectType=select/linear\nTaskPlugin=task/affinity\n#SelectTypeParameters');
    expect(found(files)).toEqual(['slurm.conf:2 warning needs-cons-tres', 'cgroup.conf:1 warning cgroup-unused']);
    expect(found(withGres('gpu:2', TWO, '\n#GresTypes'))).toEqual(both('gres-not-in-types'));
  });
});

describe('vehca.conf', () => {
  const cases = JSON.parse(readFileSync('test/data/slurm/vehca-cases.json', 'utf8'));
  const withVehca = (text, count = 2) =>
    site(`${NODE} Gres=gpu:ve1:${count}`, {
      'gres.conf': `Name=gpu Type=ve1 File=/dev/veslot[0-${count - 1}]`,
      'vehca.conf': text,
    });

  it.each(cases)("is read as NEC's vehcalist reads it: $name", ({ conf, venodelist, stdout }) => {
    const rules = effectiveRules(readRules(conf ?? '', 'vehca.conf'));
    const ids = venodelist ? venodelist.split(' ') : ['CPU'];
    expect(ids.flatMap((id) => rules.get(id)?.value ?? []).join(' ')).toBe(stdout);
  });

  it.each([
    ['0-1 => a:1', 'vehca-ids'],
    ['0,1 => a:1', 'vehca-ids'],
    ['00 1 => a:1', 'vehca-ids'],
    ['0 1 => a:1, b:1', 'vehca-blank'],
    ['0 1 => a:1 # left', 'vehca-comment'],
    ['  # 0 => b:1\n0 1 => a:1', 'vehca-comment'],
    ['  # card 0 is spare\n0 1 => a:1', 'vehca-comment'],
    ['  CPU => a:1\n0 1 => a:1', 'vehca-cpu-rule'],
    ['cpu => a:1\n0 1 => a:1', 'vehca-cpu-rule'],
    ['0 1 a:1', 'vehca-no-arrow'],
    ['0 1 => a:1\r', 'line-ends'],
    ['0 1 => a:1\r\r', 'line-ends'],
  ])('%j is an error that can be fixed', (text, code) => {
    const files = withVehca(`${text}\nCPU => a:1\n`);
    expect(errors(files)).toEqual([`vehca.conf:1 error ${code}`]);
    expect(errors(fixAll(files).files)).toEqual([]);
  });

  it.each([
    ['0 1 => a:1\n0 => b:1\nCPU => a:1', 2, 'vehca.conf:2 error vehca-duplicate'],
    ['0 1 => a:1\nCPU0 => a:1', 2, 'vehca.conf:2 warning vehca-cpu-rule'],
    ['0 => a:1\n2 => c:1\nCPU => a:1', 3, 'vehca.conf:2 error ve-no-hca'],
    ['0 1 => a:1', 2, 'vehca.conf:1 warning vehca-no-cpu'],
  ])('%j with %i VEs', (text, count, expected) => expect(found(withVehca(text, count))).toEqual([expected]));

  it('and a TaskProlog are asked for', () => {
    const files = site(`${NODE} Gres=gpu:ve1:1\n#TaskProlog`, { 'gres.conf': 'Name=gpu Type=ve1 File=/dev/veslot0' });
    expect(found(files)).toEqual(['slurm.conf:1 warning no-vehca-conf', 'slurm.conf:1 warning no-task-prolog']);
  });
});

it('mends a task prolog that a Windows editor saved', () => {
  const files = site(NODE, { 'taskprolog.sh': '\uFEFF#!/bin/sh\r\ntrue\r\n' });
  expect(errors(files).sort()).toEqual(['taskprolog.sh:1 error byte-order-mark', 'taskprolog.sh:1 error line-ends']);
  expect(fixAll(files).files['taskprolog.sh']).toBe('#!/bin/sh\ntrue\n');
});

it('gives nodes with like lines their own devices, and still finds the one that differs', () => {
  const nodes = [8, 8, 4].map((cores, n) => `NodeName=n${n} CoresPerSocket=${cores} RealMemory=9 Gres=gpu:2`);
  const lines = [0, 1].flatMap((gpu) => [0, 1, 2].map((n) => `NodeName=n${n} Name=gpu File=/dev/g${gpu} Cores=0-7`));
  const files = site(nodes.join('\n'), { 'gres.conf': lines.join('\n') });
  const analysis = analyse(files);
  const sources = analysis.cluster.nodes.map(({ name }) =>
    inspectionOf(analysis, { node: name })
      .deviceLines.map((at) => at?.line)
      .join(),
  );
  expect(sources).toEqual(['1,4', '2,5', '3,6']);
  expect(errors(files)).toEqual(['gres.conf:3 error cores-range', 'gres.conf:6 error cores-range']);
});
