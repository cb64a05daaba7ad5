import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readSafetensors, toFloat64 } from '../../../../main/formats/safetensors';
import { slipway } from '../../../support/cli';
import { startLoopbackCluster } from '../../../support/loopback-cluster';
import { GOLDEN, TINY, goldenValues, relativeError } from '../../../support/training';

const golden = await goldenValues();
const FILES = Object.entries(GOLDEN).flatMap(([option, path]) => [`--${option}`, path]);
let cluster;

beforeAll(async () => void (cluster = await startLoopbackCluster({ settings: { MpiDefault: 'pmix' } })));
afterAll(() => cluster.stop());

/** The summary, and Adam's first moments: a weighted sum of every step's gradient. */
async function train(...args) {
  const { status, stderr, json } = await slipway([
    'train',
    '--json',
    '--device',
    'cpu',
    '--ssh-config',
    cluster.sshConfig,
    ...args,
  ]);
  expect(status, stderr).toBe(0);
  const summary = json();
  const record = JSON.parse(readFileSync(join(summary.dir, 'run.json'), 'utf8'));
  const { tensors } = await readSafetensors(
    join(record.remote?.dir ?? summary.dir, 'checkpoints/checkpoint.safetensors'),
  );
  const moments = [...tensors]
    .filter(([name]) => name.startsWith('adam.first.'))
    .map(([, tensor]) => toFloat64(tensor));
  return { ...summary, moments };
}

function expectAlike(actual, expected) {
  expect(actual.losses).toHaveLength(expected.losses.length);
  actual.losses.forEach((loss, step) => expect(Math.abs(loss / expected.losses[step] - 1)).toBeLessThan(1e-4));
  expect(actual.moments.length).toBeGreaterThan(50);
  actual.moments.forEach((moment, at) => expect(relativeError(moment, expected.moments[at])).toBeLessThan(1e-4));
}

test("2, 3, 4 and 8 ranks under Slurm give one partition's losses and gradients", async () => {
  const run = (...args) => train(...FILES, 'lr=1e-3', '--steps', '10', ...args);
  const single = await run();
  expect(relativeError(single.losses, golden('adam_losses').subarray(0, 10))).toBeLessThan(1e-5);
  const onRanks = async (processes, ...args) => {
    const spread = await run('--on', cluster.host, '--processes', `${processes}`, ...args);
    expect([spread.partitions, spread.peakBytes.length]).toEqual([processes, processes]);
    expectAlike(spread, single);
    return spread;
  };
  // The first run builds the MPI module on the host, and the others find it there.
  const two = await onRanks(2);
  const [again] = await Promise.all([onRanks(2, 'model.recompute=true'), onRanks(3), onRanks(4), onRanks(8)]);
  expect([again.losses, again.moments]).toEqual([two.losses, two.moments]);
});

test('2 × 2 ranks equal their one-process equivalent, through validation and roll-out', async () => {
  const course = [
    'data.num_examples=10',
    'data.num_epochs=2',
    'data.num_valid=3',
    'data.num_eval=3',
    'data.autoreg_steps=2',
  ];
  const run = (...args) => train(...TINY, ...course, 'model.graph_partition_size=2', 'model.loss_fn=l2sphere', ...args);
  const [together, apart] = await Promise.all([run('--replicas', '2'), run('--on', cluster.host, '--processes', '4')]);
  expect(apart).toMatchObject({ partitions: 2, replicas: 2 });
  expectAlike(apart, together);
  const scores = ({ epochs, evaluation }) => [...epochs.map(({ validation }) => validation.loss), evaluation.loss.mean];
  scores(apart).forEach((score, at) => expect(score / scores(together)[at]).toBeCloseTo(1, 4));
  const [ours, theirs] = await Promise.all(
    [together, apart].map(({ dir }) => readSafetensors(join(dir, 'results/forecast.safetensors'))),
  );
  expect(relativeError(...[ours, theirs].map(({ tensors }) => tensors.get('prediction').data))).toBeLessThan(1e-6);
});
