import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { judgeKey, knownKeys } from '../../../main/remote/known-hosts';
import { explainPending } from '../../../main/remote/pending-reasons';
import { leaderId, parseAccounting, parseElapsed, parseNodes, parseQueue } from '../../../main/remote/slurm-text';
import { parseSshSettings } from '../../../main/remote/ssh-settings';
import { parseEvents } from '../../../main/runs/events';
import { parseSnapshots } from '../../../main/runs/snapshot';
import { parseStatus } from '../../../main/runs/status';

test('the queue is read past banners, with components, tasks and delimiters in names', () => {
  const rows = parseQueue(
    [
      '*** maintenance | Tuesday ***',
      '@|12+1|RUNNING|ann|gpu|2|1700000000|1-02:03:04|UNLIMITED|gpu[01-02]|None|a|b\r',
      '@|13_[4-9%2]|PENDING|bo|cpu,gpu|1|N/A|0:00|10:00||ReqNodeNotAvail, UnavailableNodes:n[1-2]|',
      '@|14|RUNN',
    ].join('\n'),
  );
  expect(rows).toMatchObject([
    { id: '12+1', name: 'a|b', start: 1.7e12, elapsedSeconds: 93_784, secondsLeft: undefined, nodes: 'gpu[01-02]' },
    { id: '13_[4-9%2]', start: undefined, secondsLeft: 600, name: '' },
  ]);
  expect(rows.map(({ id }) => leaderId(id))).toEqual(['12', '13']);
});

test('a node in two partitions is listed once', () => {
  expect(parseNodes('@|n1|drained*|0/0/8/8|a|bad | disk\n@|n1|drained*|0/0/8/8|b|bad | disk\n')).toEqual([
    {
      name: 'n1',
      state: 'drained',
      responding: false,
      reason: 'bad | disk',
      cpusAllocated: 0,
      cpusTotal: 8,
      partitions: ['a', 'b'],
    },
  ]);
});

test("efficiency sums a job's components, and takes the hungriest step of each", () => {
  const text = [
    '5+0|CANCELLED by 1000|100|05:00|4|billing=4,cpu=4,mem=3G,node=1|',
    '5+0.batch|CANCELLED|100|00:00.010|4|cpu=4,mem=3G,node=1|cpu=00:00:00,mem=4096K,vmem=9G',
    '5+0.0|OUT_OF_MEMORY|100|05:00|4|cpu=4,mem=3G,node=1|cpu=00:05:00,mem=1536M,vmem=9G',
    '5+1|CANCELLED by 1000|100|01:40|4|cpu=4,mem=1024M,node=1|',
    '5+1.0|CANCELLED|100|01:40|4|cpu=4,mem=1024M,node=1|cpu=00:01:40,mem=0.50G',
  ];
  expect(parseAccounting(text.join('\n')).get('5')).toEqual({
    states: ['CANCELLED', 'CANCELLED'],
    outOfMemory: true,
    cpu: 0.5,
    memory: 0.5,
    peakBytes: 2 * 1024 ** 3,
  });
});

test.each([
  ['QOSMaxWallDurationPerJobLimit', 'never start'],
  ['QOSMaxJobsPerUserLimit', 'what runs at once'],
  ['AssocGrpCPUMinutesLimit', 'used up'],
  ['ReqNodeNotAvail, Reserved for maintenance', 'maintenance window'],
  ['launch failed requeued held', 'Release it'],
  ['SomethingNew', '(SomethingNew)'],
])('%s is explained', (reason, words) => expect(explainPending(reason)).toContain(words));

test('known_hosts patterns, negation, comments and Windows line ends', () => {
  const [one, other] = [Buffer.from('one'), Buffer.from('other')];
  const text = `\uFEFF*.Site.org,!old.site.org ssh-ed25519 b25l me\r\n\r\n# login.site.org ssh-ed25519 b3RoZXI=\r\n`;
  const trust = (name: string, key: Buffer) => judgeKey(knownKeys(text, name), key).trust;
  expect([trust('login.site.org', one), trust('login.site.org', other)]).toEqual(['known', 'changed']);
  expect([trust('old.site.org', one), trust('[login.site.org]:2222', one)]).toEqual(['unknown', 'unknown']);
});

test('paths in the SSH configuration keep their spaces, and have their tokens filled in', () => {
  const text = 'user ann\nhostname h\nport 2222\nidentityfile /k/%r@%h\nuserknownhostsfile /A B/hosts /A B/hosts2\n';
  expect(parseSshSettings('x', text)).toMatchObject({
    keyName: '[h]:2222',
    identityFiles: ['/k/ann@h'],
    knownHostsFiles: ['/A B/hosts', '/A B/hosts2'],
  });
});

test("the paths that Microsoft's ssh and Git's print on Windows lead to the files", () => {
  vi.stubEnv('ProgramData', 'D:\\Data');
  onTestFinished(() => void vi.unstubAllEnvs());
  const lines = [
    'identityfile /c/Users/Ann Lee/id',
    'userknownhostsfile C:\\Users\\Ann Lee/hosts C:\\Users\\Ann Lee/hosts2',
    'globalknownhostsfile __PROGRAMDATA__\\ssh/all __PROGRAMDATA__\\ssh/all2',
  ];
  expect(parseSshSettings('x', `${lines.join('\r\n')}\r\n`, 'win32')).toMatchObject({
    identityFiles: ['c:/Users/Ann Lee/id'],
    knownHostsFiles: [
      'C:\\Users\\Ann Lee/hosts',
      'C:\\Users\\Ann Lee/hosts2',
      'D:\\Data\\ssh/all',
      'D:\\Data\\ssh/all2',
    ],
  });
});

test('nothing that a host prints makes a reader throw', () => {
  const pieces = [
    '@|',
    '|',
    '\n',
    '\0',
    'R 1',
    'F ',
    'S 1:',
    '1',
    '.',
    ':',
    '-',
    ' ',
    'mem=',
    'G',
    '|1|',
    'summary',
    '{',
    'null',
  ];
  const texts = fc.string({
    unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 2 })),
    maxLength: 80,
    size: 'max',
  });
  const property = fc.property(texts, (text) => {
    for (const read of [parseQueue, parseNodes, parseAccounting, parseElapsed, parseEvents, parseSnapshots]) {
      expect(() => read(text)).not.toThrow();
    }
    expect(() => [knownKeys(text, 'host'), parseStatus([['1', text]], 1)]).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
