import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BACK_ENDS } from '../../support/devices';

function launch(ranks, args, program = 'collective-rank', link = 'vader') {
  const rank = [process.execPath, '--import', 'tsx', `test/support/${program}.ts`, ...args];
  const network = ['--mca', 'btl', `self,${link}`, '--mca', 'btl_tcp_if_include', 'lo'];
  const options = ['--allow-run-as-root', '--oversubscribe', ...network, '-n', `${ranks}`];
  return spawnSync('mpirun', [...options, ...rank], { encoding: 'utf8', timeout: 120_000 });
}

for (const { kind, absent } of BACK_ENDS) {
  test.skipIf(absent)(`three ranks exchange, reduce and broadcast on ${kind}, over two replays`, () => {
    const { status, stdout, stderr } = launch(3, [kind]);
    expect(status, stderr).toBe(0);
    const ranks = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .sort((a, b) => a.rank - b.rank);
    expect(ranks).toMatchObject([
      { halo: [], sum: [18], largest: [2], word: [102], gathered: [0, 0.5, 1, 0.5, 2, 0.5] },
      { halo: [0, -1, 10, -11, 20, -21], sum: [18], largest: [1], word: [101] },
      { halo: [1, -2, 0, -1, 11, -12, 10, -11, 21, -22, 20, -21], sum: [18], largest: [2], word: [102] },
    ]);
  });
}

test('a long message arrives over TCP while neither rank waits for it', () => {
  const { status, stdout, stderr } = launch(2, [], 'busy-rank', 'tcp');
  expect(status, stderr).toBe(0);
  expect(stdout).toBe('arrived\narrived\n');
});

test.for(['throw', 'kill'])('a rank that ends by %s fails the run, and the others do not hang', (fate) => {
  const { status, error, stdout } = launch(2, ['cpu', fate]);
  expect(error).toBeUndefined();
  expect(status).toBeGreaterThan(0);
  expect(stdout).not.toContain('"rank"');
});
