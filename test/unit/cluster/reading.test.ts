import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { analyse, clusterFromTexts } from '../../../main/cluster/analyse';
import { collectFiles } from '../../../main/cluster/collect';
import { compressHostlist, expandHostlist } from '../../../main/cluster/hostlist';
import { parseProcessors } from '../../../main/cluster/machine';
import { KEY_HELP } from '../../../main/cluster/schema/help';
import { findKey } from '../../../main/cluster/schema/keys';
import { lex } from '../../../main/cluster/syntax/lexer';
import { NODE, errors, found, site } from './site';

const pairsOf = (text) =>
  [...lex(text, 'f')].map(({ pairs }) => pairs.map(({ key, value, line }) => `${line}:${key}=${value}`));
const nodeOf = (line, others?) => clusterFromTexts(site(line, others)).nodes[0];

it('a line that repeats another for other nodes is read, and faulted, as it would be alone', () => {
  const tails = {
    'slurm.conf': [
      'CPUs=8 RealMemory=9 Gres=gpu:2',
      'cpus=8 gres=gpu:2',
      'CPUs=9 Sockets=2',
      'Port=1-2',
      'CPSu=8',
      'x',
    ],
    'gres.conf': ['Name=gpu File=/dev/a[0-1] Cores=0-3', 'name=GPU file=/dev/b', 'Name=gpu File=/dev/a0 CPUs=9 # c'],
  };
  const names = fc.constantFrom('a', 'b', 'cc', 'ddd', 'e[1-2]', 'f[1-3]', 'DEFAULT');
  const lines = (file: keyof typeof tails) =>
    fc.array(fc.tuple(names, fc.constantFrom(...tails[file])), { maxLength: 9 });
  const property = fc.property(lines('slurm.conf'), lines('gres.conf'), (slurm, gres) => {
    const read = (comment: (index: number) => number) => {
      const text = (list: string[][]) =>
        list.map(([name, tail], at) => `NodeName=${name} ${tail} #${comment(at)}\n`).join('');
      const { cluster, diagnostics } = analyse(site(text(slurm), { 'gres.conf': text(gres) }));
      return { cluster, diagnostics };
    };
    expect(read(() => 0)).toEqual(read((index) => index));
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

describe('the lexer', () => {
  it.each([
    ['A = b  C="d e"', [['1:A=b', '1:C=d e']]],
    ['A= B=1', [['1:A=B=1']]],
    ['A="x # y"', [['1:A="x']]],
    ['A=x\\#y', [['1:A=x#y']]],
    ['A=x\\\\#y', [['1:A=x\\']]],
    ['A=1 \\ # note\n B=2\nC=3', [['1:A=1', '2:B=2'], ['3:C=3']]],
    ['A=a,\\\r\nb\r\n', [['1:A=a,b']]],
    ['# note \\\nA=1', [['2:A=1']]],
  ])('reads %j', (text, pairs) => expect(pairsOf(text)).toEqual(pairs));
});

describe('hostlists', () => {
  it('expand to the names they were compressed from', () => {
    const name = fc
      .tuple(fc.constantFrom('n', 'n0', 'r1-b', 'x00'), fc.oneof(fc.nat(12), fc.constant('')))
      .map((p) => p.join(''));
    fc.assert(
      fc.property(fc.array(name, { maxLength: 30 }), (names) => {
        expect(expandHostlist(compressHostlist(names))).toEqual(names);
      }),
      { seed: 1 },
    );
  });

  it.each(['n[0-999999999]', 'a[0-60000]b[0-60000]c[0-60000]'])('refuse %s without expanding it', (list) => {
    expect(errors(site(`NodeName=${list}`))).toEqual(['slurm.conf:1 error bad-hostlist']);
  });
});

describe('nodes', () => {
  it.each([
    ['CPUs=32', [32, 32, 1, 1]],
    ['Procs=16 CoresPerSocket=4 ThreadsPerCore=2', [16, 2, 4, 2]],
    ['Boards=2 SocketsPerBoard=2 Sockets=9 CoresPerSocket=010', [32, 4, 8, 1]],
    ['cpus=8 SOCKETS=2 corespersocket=4 ThreadsPerCore=2', [8, 2, 4, 2]],
    ['CPUs=7 Sockets=2 CoresPerSocket=0x4', [8, 2, 4, 1]],
  ])('get their topology from %s', (pairs, expected) => {
    const { cpus, sockets, coresPerSocket, threadsPerCore } = nodeOf(`NodeName=a ${pairs}`);
    expect([cpus, sockets, coresPerSocket, threadsPerCore]).toEqual(expected);
  });

  it('take earlier DEFAULT lines, merged', () => {
    const text =
      'NodeName=a\nNodeName=default CPUs=4 RealMemory=2k\nNodeName=DEFAULT CPUs=8\nNodeName=b\nNodeName=c CPUs=2';
    const { nodes } = clusterFromTexts(site(text));
    expect(nodes.map(({ cpus, memoryMiB }) => `${cpus} ${memoryMiB}`)).toEqual(['1 1', '8 2048', '2 2048']);
  });

  it('keep reserved cores from jobs', () => {
    expect(nodeOf(`${NODE} CoreSpecCount=3`).reservedCores).toEqual([3, 6, 7]);
    expect(nodeOf(`${NODE} CpuSpecList=0-1,8`).reservedCores).toEqual([0, 4]);
  });

  it('order devices as Gres does, with their cores', () => {
    const gres =
      'Name=gpu Type=b File=/dev/nvidia10 Cores=4-7\n' +
      'Name=gpu Type=a File=/dev/nvidia[2,9] Cores=0-3\nName=mps Count=3K';
    const files = site(`${NODE} Gres=gpu:a:2,gpu:b:1(S:1),mps:3k\nGresTypes=gpu,mps`, { 'gres.conf': gres });
    const [node] = clusterFromTexts(files).nodes;
    expect(found(files)).toEqual([]);
    expect(node.gres.at(-1)).toEqual({ name: 'mps', type: null, count: 3072 });
    expect(node.devices.map(({ index, file, cores }) => `${index} ${file} ${cores[0]}`)).toEqual([
      '0 /dev/nvidia2 0',
      '1 /dev/nvidia9 0',
      '2 /dev/nvidia10 4',
    ]);
  });

  it('may have a gres.conf and a vehca.conf of their own', () => {
    const files = site(`${NODE} Gres=gpu:ve1:1`, {
      'gres.conf': 'Name=gpu Type=ve1 File=/dev/veslot0',
      'vehca.conf': '0 => a:1\nCPU => a:1',
      'nodes/n2/gres.conf': 'Name=gpu Type=ve1 File=/dev/veslot5',
      'nodes/n2/vehca.conf': '5 => b:1\nCPU => a:1,b:1',
    });
    expect(found(files)).toEqual([]);
    expect(clusterFromTexts(files).nodes.map(({ devices: [ve] }) => `${ve.file} ${ve.hcas}`)).toEqual([
      '/dev/veslot0 a:1',
      '/dev/veslot5 b:1',
    ]);
  });
});

it('resolves partitions through node sets and defaults', () => {
  const text = `${NODE} Feature=fast\nNodeName=m\nNodeSet=quick Feature=fast\nDefMemPerCPU=100
PartitionName=DEFAULT MaxTime=1-12\nPartitionName=p Nodes=quick,m DefMemPerNode=500
PartitionName=q Nodes=m MaxTime=90:30`;
  expect(clusterFromTexts(site(text)).partitions).toMatchObject([
    { nodes: ['m', 'n1', 'n2'], maxTimeMinutes: 2160, memory: { defaultPerNodeMiB: 500, defaultPerCpuMiB: undefined } },
    { nodes: ['m'], maxTimeMinutes: 91, memory: { defaultPerCpuMiB: 100 } },
  ]);
});

describe('Include', () => {
  it('is followed, with %c, and faults are placed in the included file', async () => {
    const disk = site('ClusterName=Lab\ninclude /etc/slurm/%c.conf', {
      'lab.conf': 'Include d/n.conf',
      'd/n.conf': `\n${NODE}G`,
    });
    const files = await collectFiles(async (name) => disk[name], { isCopy: true });
    expect(found(files)).toEqual(['d/n.conf:2 error bad-number']);
    expect(analyse(files).cluster.nodes).toHaveLength(2);
  });

  it('refuses a loop, and a tree that doubles at each level', () => {
    expect(errors(site('Include a', { a: 'Include b', b: '\nInclude a' }))).toEqual(['b:2 error include-loop']);
    const tree = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`f${i}`, `Include f${i + 1}\n`.repeat(4)]));
    expect(errors(site('Include f0', tree)).join()).toContain('too-large');
  });

  it('claims nothing about what an unread file may hold', () => {
    const files = site('Include /opt/nodes.conf\nPartitionName=p Nodes=n1\n#ClusterName');
    expect(found(files)).toEqual(['slurm.conf:1 warning include-missing']);
  });
});

it('answers any text with diagnostics that lie inside their files', () => {
  const tokens = `NodeName= Name= gpu mps Gres= gpu:ve1:2 File= /dev/veslot [0-1] [ ] Cores= 0-3 CPUs= Count= Type= ve1
    Include     slurm.conf gres.conf constructor __proto__ DEFAULT PartitionName= Nodes= NodeSet= =>
    CPU 0 1 65535 UNLIMITED , : " \\ # = %c
    CoreSpecCount= Sockets= GresTypes= TaskAffinity= SelectType= AutoDetect= Flags= MultipleFiles=`.split(/\s+/);
  const token = fc.oneof(
    fc.constantFrom(...tokens),
    fc.constantFrom(' ', '\n', '\r\n'),
    fc.string({ maxLength: 2, unit: 'binary' }),
  );
  const text = fc.array(token, { maxLength: 80, size: 'max' }).map((parts) => parts.join(''));
  const folder = fc.record({ 'slurm.conf': text, 'gres.conf': text, 'cgroup.conf': text, 'vehca.conf': text });
  fc.assert(
    fc.property(folder, (files) =>
      analyse(files).diagnostics.every(
        ({ file, line, from }) => line === files[file].slice(0, from).split('\n').length,
      ),
    ),
    { seed: 1, numRuns: 400 },
  );
});

it('refuses files that multiply out past its budget', () => {
  const files = site('NodeName=n[1-60000]', { 'gres.conf': 'NodeName=n[1-60000] Name=gpu File=/dev/a\n'.repeat(200) });
  expect(() => analyse(files)).toThrow('limit');
}, 60_000);

it('counts a long file against its budget only when it is included again', () => {
  const files = (times: number) =>
    site(`NodeName=n1\n${'Include notes.conf\n'.repeat(times)}`, { 'notes.conf': `#${'x'.repeat(60e6)}\n` });
  expect(() => analyse(files(2))).not.toThrow();
  expect(() => analyse(files(3))).toThrow('included many times');
});

it('has help only for keys that exist', () => {
  const helped = Object.entries(KEY_HELP).flatMap(([scope, help]) => Object.keys(help).map((key) => [scope, key]));
  expect(helped.filter(([scope, key]) => findKey(scope as never, key)?.name !== key)).toEqual([]);
});

it("counts a machine's sockets, cores and threads", () => {
  const cpuinfo = Array.from(
    { length: 8 },
    (_, i) => `processor\t: ${i}\nphysical id\t: ${(i >> 1) % 2}\ncore id\t: ${i % 2}`,
  );
  expect(parseProcessors(cpuinfo.join('\n\n'))).toEqual({ sockets: 2, coresPerSocket: 2, threadsPerCore: 2 });
  expect(parseProcessors(cpuinfo.join('\n\n'), [0, 1])).toEqual({ sockets: 1, coresPerSocket: 2, threadsPerCore: 1 });
});
