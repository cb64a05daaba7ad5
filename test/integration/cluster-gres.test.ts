import { expect, it, onTestFinished } from 'vitest';
import { analyse, errorsOf } from '../../main/cluster/analyse';
import { openFolder } from '../../main/cluster/folder';
import { nearestRelease } from '../../main/cluster/release';
import { startLoopbackCluster } from '../support/loopback-cluster';

const TWO = 'Name=gpu File=$DIR/dev/nvidia[0-1]';

/** For each node, its Gres and its line of gres.conf. */
const CASES = {
  exact: ['gpu:2', TWO],
  cased: ['gpu:A100:2', `${TWO} Type=a100`],
  untyped: ['gpu:2', `${TWO} Type=a100`],
  halfsocket: ['gpu:2', `${TWO} Cores=0-1`],
  sharded: ['gpu:2,shard:8', TWO],
  counted: ['disk:4G', 'Name=disk Count=4G Flags=CountOnly'],
  short: ['gpu:3', TWO],
  mistyped: ['gpu:a100:2', `${TWO} Type=h100`],
  typeless: ['gpu:a100:2', TWO],
  fileless: ['gpu:a100:2', 'Name=gpu Type=a100 Count=2'],
  capitals: ['gpu:2', TWO.replace('gpu', 'GPU')],
  unlisted: ['gpu:2', 'AutoDetect=off'],
};

it('foretells which nodes real daemons drain', async () => {
  const cases = Object.entries(CASES);
  const shape = 'Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1000';
  const cluster = await startLoopbackCluster({
    nodes: Object.fromEntries(cases.map(([name, [gres]]) => [name, `${shape} Gres=${gres}`])),
    settings: { GresTypes: 'gpu,shard,disk' },
    files: { 'gres.conf': cases.map(([name, [, line]]) => `NodeName=${name} ${line}\n`).join('') },
    requireIdle: false,
  });
  onTestFinished(() => cluster.stop());
  const states = (await cluster.run('sinfo', '-h', '-N', '-o', '%N %t')).trim().split('\n');
  const drained = states.filter((state) => !state.endsWith(' idle')).map((state) => state.split(' ')[0]);

  const { files } = await openFolder(cluster.confDir);
  const errors = errorsOf(analyse(files, { release: nearestRelease(await cluster.run('sinfo', '--version')) }));
  const blamed = errors.map(({ file, line }) => /^NodeName=(\w+)/.exec(files[file].split('\n')[line - 1])?.[1]);
  expect(new Set(blamed)).toEqual(new Set(drained));
  expect(drained.length).toBeGreaterThan(4);
}, 120_000);
