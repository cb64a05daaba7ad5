import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSafetensors, toFloat64 } from '../../../../main/formats/safetensors';
import { scratchFolder, slipway } from '../../../support/cli';
import { eventually } from '../../../support/loopback';
import { GOLDEN, TINY, relativeError } from '../../../support/training';

const COURSE = [
  ...TINY,
  'data.num_examples=45',
  'data.num_valid=2',
  'lr_milestones=[2]',
  '--device',
  'cpu',
  '--threads',
  '1',
];

function workspace() {
  const dir = scratchFolder();
  const command = (...args) => slipway(['--workspace', dir, '--json', ...args]);
  const json = async (...args) => {
    const result = await command(...args);
    expect(result.status, result.stderr).toBe(0);
    return result.json();
  };
  return { dir, command, json };
}

const metrics = (run) => JSON.parse(readFileSync(join(run.dir, 'results/metrics.json'), 'utf8'));
const checkpoint = (run) => readSafetensors(join(run.dir, 'checkpoints/checkpoint.safetensors'));
function reaches(run, step) {
  const events = join(run.dir, 'events.jsonl');
  const reached = () => existsSync(events) && readFileSync(events, 'utf8').includes(`"step":${step},`);
  return eventually(`step ${step}`, async () => reached() || undefined);
}

/** The worker processes of a run, which are the ones that have its folder as their last argument. */
function workersOf(run) {
  const lines = execFileSync('ps', ['-eww', '-o', 'pid=,comm=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .filter((line) => / (node|MainThread) .*worker\.mjs /.test(line) && line.endsWith(run.dir))
    .map((line) => parseInt(line));
}

const ended = ({ json }, run) =>
  eventually('the run to end', async () =>
    (await json('runs')).find(({ id, state }) => id === run.id && state !== 'running' && state !== 'pending'),
  );

test('a run that is killed, then cancelled, resumes to the very losses of an unbroken one', async () => {
  const place = workspace();
  const source = await place.json('train', ...COURSE, '--steps', '0');
  const load = ['load_checkpoint=true', `checkpoint_dir=${source.dir}`];
  const args = ['train', ...COURSE, ...load, 'checkpoint_seconds=0.02', '--steps', '600'];
  const unbroken = place.json(...args);
  const run = await place.json(...args, '--detach');
  await reaches(run, 60);
  process.kill(workersOf(run)[0], 'SIGKILL');
  expect((await ended(place, run)).state).not.toBe('completed');
  const killedAt = Number((await checkpoint(run)).metadata.step);
  expect(killedAt).toBeGreaterThan(0);

  await place.json('resume', run.id, '--detach');
  await reaches(run, killedAt + 60);
  // Held still, the run cannot finish before the request reaches it.
  const [worker] = workersOf(run);
  process.kill(worker, 'SIGSTOP');
  const cancelled = place.command('cancel', run.id);
  await eventually('the request to stop', () => existsSync(join(run.dir, 'status/2.stop')));
  process.kill(worker, 'SIGCONT');
  expect((await cancelled).json().state).toBe('cancelled');
  await unbroken;
  await place.json('delete', source.id);
  await place.json('resume', run.id);

  const scores = ({ losses, epochs }) => [losses, epochs.map(({ validation }) => validation)];
  expect(scores(metrics(run))).toEqual(scores(await unbroken));
  const log = readFileSync(join(run.dir, 'stdout.log'), 'utf8');
  expect(log).toMatch(
    new RegExp(`Resuming after step ${killedAt}\\.[^]*Stopped after step (\\d+)[^]*Resuming after step \\1`),
  );
});

test('a run resumes after the files that it began with are gone', async () => {
  const place = workspace();
  const source = await place.json('train', ...COURSE, '--steps', '0');
  const config = join(place.dir, 'config.yaml');
  writeFileSync(config, 'gamma: 0.25\n');
  const weights = ['--weights', join(source.dir, 'results/model.safetensors')];
  const run = await place.json('train', config, ...COURSE, ...weights, '--steps', '1000000', '--detach');
  await reaches(run, 3);
  await place.json('cancel', run.id);
  await place.json('delete', source.id);
  rmSync(config);
  const step = Number((await checkpoint(run)).metadata.step);
  await place.json('resume', run.id, '--detach');
  await reaches(run, step + 2);
  await place.json('cancel', run.id);
  expect(JSON.parse((await checkpoint(run)).metadata.config).gamma).toBe(0.25);
});

test('a rank that dies fails the run, and leaves no other behind', async () => {
  const place = workspace();
  const run = await place.json('train', ...COURSE, '--steps', '1000000', '--processes', '2', '--detach');
  await reaches(run, 3);
  process.kill(workersOf(run)[1], 'SIGKILL');
  expect((await ended(place, run)).state).toBe('failed');
  expect(workersOf(run)).toEqual([]);
});

test('two ranks write a checkpoint before their time limit', async () => {
  const place = workspace();
  const { stdout, stderr } = await place.command(
    'train',
    ...COURSE,
    '--steps',
    '1000000',
    '--processes',
    '2',
    '--time',
    '0:06',
  );
  const [run] = await place.json('runs');
  expect(run.state, stdout + stderr).toBe('timeout');
  expect(stderr).toContain(`Stopped after step ${(await checkpoint(run)).metadata.step}.`);
});

test('a loss that is not finite stops the run, and the last good checkpoint stays', async () => {
  const place = workspace();
  const { status, stderr } = await place.command(
    'train',
    ...COURSE,
    'lr_milestones=[1]',
    'gamma=1e30',
    'checkpoint_seconds=0',
  );
  expect(status).toBe(1);
  expect(stderr).toMatch(/loss is (NaN|Infinity) at step 47.*rate below 1e\+27.*checkpoint after step 45 is kept/);
  expect(stderr).not.toContain('slipway resume');
  const { tensors, metadata } = await checkpoint((await place.json('runs'))[0]);
  expect(metadata.step).toBe('45');
  expect([...tensors.values()].every(({ data }) => data.every((value) => Math.abs(value) < 1e6))).toBe(true);
});

test('training beats both baselines, and its weights load into another run', async () => {
  const place = workspace();
  const config = join(place.dir, 'config.yaml');
  writeFileSync(
    config,
    'lr: 1e-2\ndata: {multimesh_level: 2, num_examples: 150, num_epochs: 2, num_eval: 2, autoreg_steps: 1}\n',
  );
  const size = ['data.angular_resolution=11.25', 'model.hidden_dim=32', 'model.processor_layers=3', '--device', 'cpu'];
  const trained = await place.json('train', config, ...size);
  const { loss, mean, copy } = trained.epochs[1].validation;
  expect(loss).toBeLessThan(Math.min(mean, copy) / 2);
  expect(Math.abs(trained.peakBytes[0] / trained.plannedBytes[0] - 1)).toBeLessThan(0.1);

  const { tensors } = await readSafetensors(join(trained.dir, 'results/forecast.safetensors'));
  const [truth, prediction] = ['truth', 'prediction'].map((name) => toFloat64(tensors.get(name)));
  expect(tensors.get('truth').shape).toEqual([2, 3, 16, 32]);
  expect(relativeError(prediction.subarray(0, 1536), truth.subarray(0, 1536))).toBeLessThan(1e-6);

  const load = ['run_training=false', 'load_checkpoint=true', `checkpoint_dir=${trained.dir}`];
  const loaded = await place.json('train', config, ...size, ...load);
  expect([loaded.losses, loaded.evaluation.loss]).toEqual([[], trained.evaluation.loss]);

  const elsewhere = await place.command('train', ...load, 'data.angular_resolution=22.5', 'data.mesh_level=1');
  expect(elsewhere.stderr).toMatch(/trained on a 16x32 grid, 162 mesh nodes.*this run has a 8x16 grid, 42 mesh nodes/);
  expect(elsewhere.json()).toMatchObject({ height: 8, width: 16, hidden: 32, layers: 3 });
});

test.for([
  [['model.hiden_dim=8'], /Unknown key model.hiden_dim. Did you mean "model.hidden_dim"/],
  [['data.angular_resolution=0.05', 'model.hidden_dim=768'], /needs well over [\d.]+ GiB.*spread the model over/],
  [['data.angular_resolution=0.05', 'model.hidden_dim=1'], /3600 rows is out of range/],
  [['lr=.inf'], /lr is Infinity/],
])('refuses %j', async ([args, message]) => {
  const { status, stderr } = await slipway(['train', ...args]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("an error on several ranks is told once, without the launcher's banner", async () => {
  const { status, stderr } = await slipway([
    'train',
    ...TINY,
    'data.dt=9000',
    'data.dt_solver=9000',
    '--processes',
    '2',
  ]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^slipway: A time step of 9000 s is unstable.*\n$/)]);
});

test("--steps 0 only loads, and warns of another program's weights on Slipway's graphs", async () => {
  const { stderr, json } = await workspace().command('train', ...TINY, '--weights', GOLDEN.weights, '--steps', '0');
  expect([json().losses, json().evaluation]).toEqual([[], undefined]);
  expect(stderr).toContain('give its graphs with --graph');
});

test('a checkpoint_dir that is not loaded is pointed out', async () => {
  const { stderr } = await workspace().command('train', ...TINY, 'checkpoint_dir=earlier', '--steps', '0');
  expect(stderr).toMatch(/weights are untrained.*load_checkpoint=true/);
});

test('a roll-out that blows up is explained, and the training is still reported', async () => {
  // One solver step to a sample is Euler's method, under which waves grow.
  const euler = ['data.dt=2000', 'data.dt_solver=2000', 'data.autoreg_steps=300', 'data.num_eval=1'];
  const { status, stdout, stderr } = await slipway(['train', ...COURSE, ...euler, 'data.num_epochs=1']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^Training .*\nValidation .*\nMemory/)]);
  expect(stderr).toContain('no loss, because the solver blew up');
});

test('bench train reports times and memory', async () => {
  const times = await workspace().json('bench', 'train', ...TINY, 'data.dummy_data=true', '--steps', '2');
  for (const name of ['stepMs', 'sampleMs', 'peakBytes']) expect(times[name]).toBeGreaterThan(0);
  expect(times.parameters).toBe(12_387);
});
