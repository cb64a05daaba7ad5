import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { download } from '../../main/remote/download';
import { Host, disconnectAll } from '../../main/remote/host';
import { upload } from '../../main/remote/upload';
import { searchLog } from '../../main/runs/log';
import { execute } from '../support/loopback';
import { startLoopbackCluster } from '../support/loopback-cluster';

const MIB = 1024 ** 2;

const dir = mkdtempSync(join(tmpdir(), 'slipway-bench-'));
const workspace = join(dir, 'workspace');
const { signal } = new AbortController();
const write = (name: string, content: string | Buffer) => {
  writeFileSync(join(dir, name), content);
  return join(dir, name);
};

async function median(repeats: number, action: (repeat: number) => Promise<unknown>) {
  const times: number[] = [];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const began = performance.now();
    await action(repeat);
    times.push(performance.now() - began);
  }
  return `${Math.round(times.sort((a, b) => a - b)[repeats >> 1])} ms`;
}

const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

const cluster = await startLoopbackCluster();
const common = ['--workspace', workspace, '--ssh-config', cluster.sshConfig];
const slipway = (...args: string[]) => execute(process.execPath, ['bin/slipway.js', ...common, ...args]);
const ssh = (command: string) => execute('ssh', ['-F', cluster.sshConfig, cluster.host, command]);
const scp = (from: string, to: string) => execute('scp', ['-F', cluster.sshConfig, from, to]);

async function commands() {
  const matrix = write('A.mtx', '%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n');
  const job = write('job.yaml', 'groups: [{executable: "true"}]');
  const node = () => execute(process.execPath, ['-e', '']);
  row(
    'A 2 × 2 `solve`',
    await median(7, () => slipway('solve', matrix)),
    `${await median(7, () => node().then(node))}, starting Node twice`,
  );
  const submitted = await median(3, () => slipway('run', job, '--on', cluster.host, '--detach'));
  row('`run --on --detach`', submitted, `${await median(3, () => ssh('sbatch --wrap=true'))}, \`ssh sbatch\``);
}

async function transfers() {
  const host = new Host(cluster.host, { sshConfig: cluster.sshConfig, signal, ask: async () => undefined });
  const size = 128 * MIB;
  const data = write('data', randomBytes(size));
  const there = `${cluster.host}:${data}`;
  const sent = await median(3, (repeat) => upload(host, data, `${data}.up${repeat}`));
  row('Send 128 MiB, verified', sent, `${await median(3, () => scp(data, `${there}.copy`))}, \`scp\``);
  const fetched = await median(3, (repeat) => download(host, data, `${data}.down${repeat}`, { size, modified: 0 }));
  row('Fetch 128 MiB, verified', fetched, `${await median(3, () => scp(there, `${data}.copy`))}, \`scp\``);
}

async function largeLog() {
  const run = JSON.parse((await slipway('run', write('log.yaml', 'groups: [{executable: "true"}]'), '--json')).stdout);
  const log = join(run.dir, 'stdout.log');
  const block = Buffer.from(
    Array.from({ length: 32_768 }, (_, i) => `step ${i} residual 1.0e-3`.padEnd(31) + '\n').join(''),
  );
  for (let written = 0; written < 1024; written++) appendFileSync(log, block);
  const searched = await median(3, () => searchLog(log, { text: 'NaN', from: 0, backward: false }, signal));
  const grep = () => execute('grep', ['-ci', 'nan', log], { env: { ...process.env, LC_ALL: 'C' } }).catch(() => {});
  row('Search a 1 GiB log', searched, `${await median(3, grep)}, \`grep -i\``);
}

try {
  row('Action', 'Slipway', 'Beside it');
  row('---', '---', '---');
  const parts = { commands, transfers, log: largeLog };
  const [only] = process.argv.slice(2);
  for (const [name, part] of Object.entries(parts)) if ((only ?? name) === name) await part();
} finally {
  disconnectAll();
  await cluster.stop();
  rmSync(dir, { recursive: true });
}
