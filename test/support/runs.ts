import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { invoke } from '../../main/api';
import type { Api, CallOptions } from '../../main/api/client';
import type { Question } from '../../main/api/operation';
import type { Run } from '../../main/api/runs';
import { twoLevelProxy } from '../../main/support/proxy';
import { SLIPWAY } from './cli';
import { eventually } from './loopback';

export interface BenchOptions {
  sshConfig?: string;
  host?: string;
  workspace?: string;
  ask?: (question: Question) => string | undefined | Promise<string | undefined>;
}

export const MATRIX = '%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n';
export const MATRIX_SOLUTION = [1.5, 2, 1.5];

export const TINY_TRAINING = [
  'data.angular_resolution=22.5',
  'data.mesh_level=1',
  'model.hidden_dim=8',
  'model.processor_layers=3',
  'data.num_examples=100000',
];

export function readSolution(path: string) {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.slice(-3).map((line) => Number(Number(line).toFixed(12)));
}

/** A job of one shell command. */
export function shellJob(script: string, job = {}, group = {}) {
  return { name: 'shell', ...job, groups: [{ executable: 'sh', arguments: ['-c', script], ...group }] };
}

/** Shell text that waits until the test creates `path`. */
export function untilExists(path: string) {
  return `until [ -e '${path}' ]; do sleep 0.05; done`;
}

/** A new folder of job files with a workspace, and both fronts on it. */
export function workbench(parent: string, { sshConfig, host, ask, ...options }: BenchOptions = {}) {
  const dir = mkdtempSync(join(parent, 'bench-'));
  const workspace = options.workspace ?? join(dir, 'workspace');
  const api: Api = twoLevelProxy((namespace, name, input: unknown, call?: CallOptions) =>
    invoke(namespace, name, input, {
      workspace,
      sshConfig,
      signal: call?.signal ?? new AbortController().signal,
      emit: (event) => call?.onEvent?.(event),
      ask: async (question) => ask?.(question),
    }),
  );
  const common = ['--workspace', workspace, ...(sshConfig ? ['--ssh-config', sshConfig] : [])];
  const write = (name: string, content: string | Buffer | object, mode?: number) => {
    const isData = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), isData ? content : JSON.stringify(content), { mode });
    return join(dir, name);
  };
  const start = (job: object) => api.runs.start({ job: { text: JSON.stringify(job), baseDir: dir }, host });
  const finish = async (run: Run | Promise<Run>) => api.runs.follow({ id: (await run).id });
  return {
    dir,
    workspace,
    api,
    write,
    start,
    finish,
    run: (job: object) => finish(start(job)),
    read: (run: Run, path = 'stdout.log') => readFileSync(join(run.dir, path), 'utf8'),
    /** The run, once it is as `wanted`. */
    until: ({ id }: Run, wanted: (run: Run) => unknown) =>
      eventually(`run ${id} to be ${wanted}`, async () => {
        const run = await api.runs.get({ id, refresh: true });
        return wanted(run) ? run : undefined;
      }),
    /** Starts the command; `ended` resolves with its status and output. */
    command(...args: string[]) {
      const child = spawn(process.execPath, [SLIPWAY, ...common, ...args], { cwd: dir });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (text) => (output[name] += text));
      const ended = new Promise<typeof output & { status: number | null }>((resolve) => {
        child.on('close', (status) => resolve({ status, ...output }));
      });
      return { child, output, ended };
    },
  };
}

/** A small file system at `path`, or undefined where this user may not mount one. */
export function mountSmallDisk(path: string, kibibytes: number) {
  mkdirSync(path, { recursive: true });
  const mount = (options: string) =>
    execFileSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', path], { stdio: 'ignore' });
  try {
    mount(`size=${kibibytes}k`);
  } catch {
    return undefined;
  }
  return { enlarge: () => mount('remount,size=64m'), remove: () => void execFileSync('umount', ['-l', path]) };
}
