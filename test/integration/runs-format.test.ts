import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/cli';
import { workbench } from '../support/runs';

const [SOLVED, UNSEEN, REMOTE] = ['20270102-090402-886a43', '20270102-090403-81fcf2', '20270102-090406-8238da'];

function oldWorkspace() {
  const bench = workbench(scratchFolder(), { sshConfig: '/dev/null' });
  cpSync('test/data/workspace-1', bench.workspace, { recursive: true });
  const change = (id: string, keys: object) => {
    const path = join(bench.workspace, 'runs', id, 'run.json');
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...keys }));
    return path;
  };
  return { ...bench, change };
}

test('runs of format 1 are listed and read', async () => {
  const { api, command } = oldWorkspace();
  expect(JSON.parse((await command('runs', '--no-refresh', '--json').ended).stdout)).toMatchObject([
    { id: REMOTE, state: 'pending', remote: { host: 'cluster', jobId: '12' } },
    { id: UNSEEN, state: 'failed', exitCode: 3, resumable: true },
    { id: SOLVED, state: 'completed', kind: 'solve', hasPlan: true },
  ]);
  expect((await api.runs.get({ id: SOLVED })).summary?.logDeterminant).toBeCloseTo(Math.log(11), 12);
  const results = (await api.runs.events({ id: SOLVED })).flatMap((event) =>
    event.type === 'result' ? event.name : [],
  );
  expect(results).toEqual(['solver/solution.npy', 'solver/report.json']);
  expect((await command('logs', SOLVED).ended).stdout).toContain('Backward error 9.4e-17');
});

test('a run of format 1 is resumed, once the folder of its job is there', async () => {
  const { command, change, dir } = oldWorkspace();
  change(UNSEEN, { baseDir: join(dir, 'moved') });
  expect((await command('resume', UNSEEN).ended).stderr).toMatch(/moved \(the job's folder\) does not exist/);
  change(UNSEEN, { baseDir: dir });
  expect(await command('resume', UNSEEN).ended).toMatchObject({ status: 0, stdout: expect.stringMatching(/^7\n/) });
});

test('a run of a newer format is refused by name and left as it is', async () => {
  const { api, command, change } = oldWorkspace();
  const path = change(SOLVED, { format: 2 });
  const before = readFileSync(path, 'utf8');
  const message = `${path} has format 2, and this Slipway reads 1. Update Slipway.`;
  for (const name of ['logs', 'resume', 'delete']) {
    expect(await command(name, SOLVED).ended).toEqual({ status: 1, stdout: '', stderr: `slipway: ${message}\n` });
  }
  const runs = await api.runs.list();
  expect([runs.length, runs.find(({ id }) => id === SOLVED)?.reason]).toEqual([3, message]);
  expect(readFileSync(path, 'utf8')).toBe(before);
});
