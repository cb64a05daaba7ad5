import { appendFileSync, cpSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder, slipway } from '../support/cli';

const cluster = (...args: string[]) => slipway(['cluster', ...args]);
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

function example() {
  const dir = scratchFolder();
  cpSync('resources/example/clusters/aurora', dir, { recursive: true });
  return dir;
}

it('checks for a release, prints the fixes and applies them', async () => {
  const dir = example();
  appendFileSync(join(dir, 'cgroup.conf'), 'ConstrainKmemSpace=no\n');
  expect((await cluster('check', dir, '--slurm', '23.02.7')).status).toBe(0);
  const checked = await cluster('check', dir, '--json');
  expect(checked.status).toBe(1);
  expect(checked.json().diagnostics).toMatchObject([
    { file: 'cgroup.conf', line: 4, severity: 'error', code: 'removed-key' },
  ]);
  expect((await cluster('fix', dir)).stdout).toContain('\n-ConstrainKmemSpace=no\n');
  expect(read(dir, 'cgroup.conf')).toContain('Kmem');
  await cluster('fix', dir, '--write');
  expect(read(dir, 'cgroup.conf')).not.toContain('Kmem');
}, 60_000);

it('assigns cores and HCAs, shows them, and exports the files of one node', async () => {
  const [dir, to] = [example(), scratchFolder()];
  await cluster('assign', dir, 'big1', '--index', '0', '--cores', '20-39', '--hcas', 'mlx5_1:1');
  const node = (await cluster('show', dir, '--json')).json().nodes.find(({ name }) => name === 'big1');
  expect(node).toMatchObject({ cpus: 40, memoryMiB: 190_000, gres: [{ name: 'gpu', type: 've2', count: 8 }] });
  expect([node.devices[0].cores[0], node.devices[0].hcas]).toEqual([20, ['mlx5_1:1']]);
  await cluster('export', dir, to, '--node', 'big1');
  expect(readdirSync(to)).not.toContain('nodes');
  expect(read(to, 'vehca.conf')).toContain('0 4 5 6 7 => mlx5_1:1');
  expect(await cluster('export', dir, to)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already exists'),
  });
}, 60_000);

it("writes this machine's cluster, and never over another", async () => {
  const dir = scratchFolder();
  expect((await cluster('new', 'desk', '--this-machine', '--out', dir)).status).toBe(0);
  expect((await cluster('check', dir)).stdout).toContain('0 errors, 0 warnings');
  expect(statSync(join(dir, 'taskprolog.sh')).mode & 0o111).toBe(0o111);
  expect((await cluster('new', 'desk', '--template', 'cpu', '--out', dir)).stderr).toContain('already exists');
}, 60_000);

it('looks for device files on a node', async () => {
  const dir = scratchFolder();
  await cluster('new', 'lab', '--template', 'a300-8', '--nodes', 've[01-04]', '--out', dir);
  writeFileSync(join(dir, 'gres.conf'), read(dir, 'gres.conf').replaceAll('/dev', dir));
  expect((await cluster('check', dir, '--node', 've01')).stdout).toMatch(
    /gres.conf:2: error: .*veslot0 does not exist/,
  );
}, 60_000);

it('refuses a folder with no configuration, and an unknown release', async () => {
  expect(await cluster('check', scratchFolder())).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('slurm.conf'),
  });
  expect(await cluster('check', example(), '--slurm', '19.05')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('20.11'),
  });
}, 60_000);
