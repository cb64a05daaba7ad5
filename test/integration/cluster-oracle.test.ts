import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { analyse } from '../../main/cluster/analyse';
import { expandHostlist } from '../../main/cluster/hostlist';
import { nearestRelease } from '../../main/cluster/release';
import { CHOICES } from '../../main/cluster/schema/choices';
import { KEY_TABLE } from '../../main/cluster/schema/key-table';
import { parseDated } from '../../main/cluster/schema/keys';
import { scratchFolder } from '../support/cli';

const release = nearestRelease(spawnSync('slurmd', ['-V'], { encoding: 'utf8' }).stdout);
const HEAD = 'ClusterName=c\nSlurmctldHost=localhost(127.0.0.1)\n';
const numRuns = Number(process.env.SLIPWAY_ORACLE_RUNS ?? 300);

/** scontrol parses slurm.conf and expands the list by itself, with no daemon. */
function scontrol(dir, text, hostlist = 'a') {
  writeFileSync(join(dir, 'slurm.conf'), text);
  const env = { ...process.env, SLURM_CONF: join(dir, 'slurm.conf') };
  return spawnSync('scontrol', ['show', 'hostnames', hostlist], { env, encoding: 'utf8', timeout: 30_000 });
}

const PARSER_CODES =
  `syntax unknown-key newer-key removed-key one-key-per-line bad-number bad-value bad-time newer-value
  removed-value conflict missing-key reserved-name default-address duplicate-controller byte-order-mark`.split(/\s+/);

// What only the daemons refuse, as they load plugins and build the nodes.
const DAEMON_ONLY =
  /FastSchedule|value of (\w+(Type|Plugin)|State)|removed \w+\/|^\w+\/\w+ needs|select\/linear gives|^mps and shard/;

function weRefuse(text) {
  const errors = analyse({ 'slurm.conf': text }, { release }).diagnostics.filter(
    ({ severity }) => severity === 'error',
  );
  const parsing = errors.filter(({ code }) => PARSER_CODES.includes(code));
  return { certain: parsing.some(({ message }) => !DAEMON_ONLY.test(message)), possible: parsing.length > 0 };
}

// These depend on the machine's users and folders, or on how Slurm was built.
const LOCAL = /^(Slurmd?User|PluginDir|FrontendName|AuthType|BcastExclude|ControlMachine|ControlAddr|SlurmctldHost)$/;
const VALUES = [
  '0',
  '1',
  '7',
  '010',
  '08',
  '0x1F',
  '2k',
  '64G',
  '70000',
  '5000000000',
  '-1',
  'INFINITE',
  'yes',
  'No',
  'x',
  '1-2:3',
  '"a b"',
];

function pairIn(scope) {
  const keys = Object.values(KEY_TABLE[scope])
    .flatMap(parseDated)
    .map(({ name }) => name);
  return fc.constantFrom(...keys.filter((key) => !LOCAL.test(key))).chain((key) => {
    const words = CHOICES[scope]?.[key]?.words.map(({ name }) => name) ?? [];
    const value = fc.oneof(fc.constantFrom(...VALUES), fc.constantFrom('1', ...words), fc.constantFrom('1', ...words));
    return fc.tuple(fc.constantFrom(key, key.toLowerCase()), fc.constantFrom('=', ' = '), value).map((p) => p.join(''));
  });
}

const record = (head, scope) =>
  fc
    .tuple(fc.array(pairIn(scope), { maxLength: 3 }), fc.constantFrom(' ', '\t', ' \\\n '))
    .map(([pairs, gap]) => [head, ...pairs].join(gap));
const generated = fc
  .array(
    fc.oneof(
      pairIn('slurm'),
      record('NodeName=n[1-2]', 'node'),
      record('NodeName=DEFAULT', 'node'),
      record('PartitionName=p', 'partition'),
    ),
    {
      minLength: 1,
      maxLength: 2,
    },
  )
  .map((lines) => `${lines.join('\n')}\n`);

const SOUND = `KillWait=30 # grace
UsePAM=no
SelectTypeParameters=CR_Memory
NodeName=n[01-04] CPUs=8 RealMemory=1000 \\
  Features="a b"
PartitionName=p Nodes=n[01-04] MaxTime=1-00:00:00 Default=YES
`;
const mutation = fc.tuple(
  fc.nat(SOUND.length - 1),
  fc.nat(2),
  fc.constantFrom('', ' ', '\n', '\r', '\\', '#', '"', '=', '0', 'k', ',', ':', '-', '\u00a0'),
);
const mutated = fc
  .array(mutation, { minLength: 1, maxLength: 2 })
  .map((edits) => edits.reduce((text, [at, cut, insert]) => text.slice(0, at) + insert + text.slice(at + cut), SOUND));

it.each([
  ['generated', generated],
  ['mutated', mutated],
])(
  "accepts and refuses %s files as Slurm's parser does",
  (_, arbitrary) => {
    const dir = scratchFolder();
    const verdicts = fc.sample(arbitrary, { seed: 7, numRuns }).map((text) => {
      const { status, stderr } = scontrol(dir, HEAD + text);
      const { certain, possible } = weRefuse(HEAD + text);
      return { text, stderr, refused: status !== 0, agrees: status === 0 ? !certain : possible };
    });
    expect(verdicts.filter(({ agrees }) => !agrees)).toEqual([]);
    const share = verdicts.filter(({ refused }) => refused).length / numRuns;
    expect(Math.min(share, 1 - share)).toBeGreaterThan(0.1);
  },
  300_000,
);

it('expands hostlists as scontrol does', () => {
  const dir = scratchFolder();
  const bound = fc.tuple(fc.nat(12), fc.nat(3)).map(([number, width]) => String(number).padStart(width, '0'));
  const ranges = fc.array(
    fc.array(bound, { minLength: 1, maxLength: 2 }).map((bounds) => bounds.join('-')),
    { minLength: 1, maxLength: 3 },
  );
  const group = fc.tuple(fc.constantFrom('n', 'r1-', 'x0', '_b'), ranges).map(([stem, list]) => `${stem}[${list}]`);
  const item = fc.oneof(
    fc.array(group, { minLength: 1, maxLength: 3 }).map((groups) => groups.join('')),
    fc.constantFrom('n7', 'n007', 'login'),
  );
  for (const list of fc.sample(fc.array(item, { minLength: 1, maxLength: 3 }), { seed: 7, numRuns }).map(String)) {
    const { stdout, stderr } = scontrol(dir, HEAD, list);
    if (stderr) expect(() => expandHostlist(list), list).toThrow();
    else expect(expandHostlist(list), list).toEqual(stdout.trim().split('\n'));
  }
}, 300_000);
