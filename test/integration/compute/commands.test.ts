import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireKernelsFor } from '../../../main/compute/devices';
import { modulePath } from '../../../main/compute/native/addon';
import { NativeDevice } from '../../../main/compute/native/device';
import { firstFailure } from '../../../main/compute/self-check';
import { scratchFolder, slipway } from '../../support/cli';

const PROGRAM = 'resources/example/programs/view-of-view.yaml';
const times = (count, values) => Array(count).fill(values).flat();

test('graph plans and runs a program, and writes a trace', async () => {
  const trace = join(scratchFolder(), 'trace.json');
  const { status, json } = await slipway(['graph', PROGRAM, '--json', '--trace', trace]);
  expect(status).toBe(0);
  expect(json()).toMatchObject({
    dispatches: 4,
    barriers: 3,
    tensors: { t1: times(12, [1, 2]), b: times(6, [2, 2, 4, 4]) },
  });
  expect(JSON.parse(readFileSync(trace, 'utf8')).traceEvents.filter(({ ph }) => ph === 'X')).toHaveLength(4);
});

test('graph shows a plan that misses a hazard, and does not run it', async () => {
  const { status, stderr, json } = await slipway(['graph', PROGRAM, '--json', '--policy', 'per-view']);
  expect([status, json().barriers, json().tensors]).toEqual([1, 1, undefined]);
  expect(stderr).toMatch(/misses 3 hazards.*write-after-write on t1/);
});

test('without the GPU modules, doctor says what is missing, and asking for CUDA fails', async () => {
  const env = { SLIPWAY_NATIVE_DIR: scratchFolder(), XDG_CACHE_HOME: scratchFolder() };
  copyFileSync('build/native/slipway-cpu.node', join(env.SLIPWAY_NATIVE_DIR, 'slipway-cpu.node'));
  expect((await slipway(['doctor', '--json'], { env })).json()).toMatchObject({
    devices: [
      { kind: 'cuda', usable: false, problem: expect.stringContaining('CUDA toolkit') },
      { kind: 'vulkan', usable: false },
      { kind: 'cpu', usable: true, auto: true },
    ],
    mpi: { usable: false },
  });
  expect(readdirSync(join(env.XDG_CACHE_HOME, 'slipway', 'devices-1'))).toHaveLength(1);
  expect(await slipway(['graph', PROGRAM, '--device', 'cuda'], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/cuda device cannot be used.*slipway doctor/),
  });
});

test.skipIf(!existsSync(modulePath('cuda')))('failing wide kernels refuse only the models that need them', async () => {
  // Planned for as if it were CUDA, the CPU is handed bfloat16, which its kernels must refuse and not misread.
  const device = new NativeDevice('cpu');
  Object.assign(device.info, { kind: 'cuda', name: 'A faulty GPU' });
  await requireKernelsFor(device, 128, 'bfloat16');
  await requireKernelsFor(device, 256, 'float32');
  await expect(requireKernelsFor(device, 136, 'bfloat16')).rejects.toThrow(
    /self-check.*only float32.*another precision/,
  );
  device.close();
});

test('a device that computes wrong answers fails its self-check', async () => {
  class Faulty extends NativeDevice {
    override read = (tensor) => super.read(tensor).map((value) => value * 1.001);
  }
  const device = new Faulty('cpu');
  device.info.name = 'A faulty CPU';
  expect(await firstFailure('cpu', device)).toMatchObject({
    outcome: 'failed',
    detail: expect.stringMatching(/element \d+/),
  });
  device.close();
});
