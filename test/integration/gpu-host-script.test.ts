// The script that a GPU host runs, on a host whose GPUs and benchmarks are stand-ins.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

/** `behaviour` has lines of a shell's `case`, over the arguments of `node`. */
function runOnHost(behaviour: string, seconds: number) {
  const root = mkdtempSync(join(tmpdir(), 'slipway-host-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const script = join(root, 'test/bench/everything.sh');
  cpSync('test/bench/everything.sh', script);
  mkdirSync(join(root, 'tools'));
  const tools = { 'nvidia-smi': '', 'compute-sanitizer': '', node: `case "$*" in ${behaviour} esac` };
  for (const [name, body] of Object.entries(tools)) {
    writeFileSync(join(root, 'tools', name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  const env = { PATH: `${join(root, 'tools')}:${process.env.PATH}` };
  return spawnSync('sh', [script, `${seconds}`], { encoding: 'utf8', env });
}

test('both back ends are checked and timed', () => {
  const { status, stdout } = runOnHost('', 570);
  expect(status).toBe(0);
  for (const name of ['devices', 'agreement', 'train', 'solver']) {
    for (const device of ['cuda', 'vulkan']) expect(stdout).toContain(`## node out/bench/${name}.js ${device}`);
  }
});

test('a failure is named at the end, and stops nothing else', () => {
  const { status, stdout } = runOnHost('*perceptrons*) exit 3 ;; -e*) exit 1 ;;', 570);
  expect(status).toBe(1);
  expect(stdout).toContain('## node out/bench/solver.js cuda');
  expect(stdout.trim().split('\n').slice(-2)).toEqual([
    'Not timed: Vulkan, which shows no GPU.',
    'Failed with status 3: node out/bench/perceptrons.js cuda',
  ]);
});

test('a check that does not finish has not passed', () => {
  const { status, stdout } = runOnHost("*'agreement.js cuda') exec sleep 600 ;;", 6);
  expect(status).toBe(1);
  expect(stdout).toContain('Out of time: node out/bench/agreement.js cuda');
});
