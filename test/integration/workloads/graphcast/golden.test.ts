import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runOnce } from '../../../../main/compute/device';
import { openDevice } from '../../../../main/compute/devices';
import { persistent } from '../../../../main/compute/tensor';
import { BACK_ENDS } from '../../../support/devices';
import {
  GOLDEN,
  TINY,
  firstSteps,
  goldenValues,
  relativeError,
  trainerFor,
  worstError,
} from '../../../support/training';

const golden = await goldenValues();
const LIMITS = { float32: { value: 1e-5, gradient: 1e-4 }, float64: { value: 1e-12, gradient: 1e-11 } };
const SLOW = 'a software GPU runs only the main cases';
const largestDifference = (a, b) => Math.max(...Array.from(a, (value, at) => Math.abs(value - b[at])));

/** The network's output, as [3, H, W]. */
function output({ device, model }) {
  const graph = model.newGraph();
  const input = persistent('input', model.real, [model.grid.count, 3], model.problem.sample.input);
  const { prediction } = model.predict(graph, model.grid.inPartition(graph, input));
  const result = graph.copy(model.grid.global(graph, prediction), persistent('output', model.real, input.shape));
  runOnce(device, graph);
  return device.read(result.transpose());
}

for (const { kind, absent } of BACK_ENDS) {
  describe.skipIf(absent)(`GraphCast on ${kind} ${absent ?? ''}`, { timeout: 120_000 }, () => {
    let device;
    beforeAll(async () => void (device = await openDevice(kind)), 120_000);
    afterAll(() => device.close());

    test.for(['float32', 'float64'])('matches PhysicsNeMo in %s', async (precision, { skip }) => {
      skip(precision === 'float64' && !device.info.float64, 'the device has no float64');
      const limits = LIMITS[precision];
      const trainer = await trainerFor(device, { ...GOLDEN, precision });
      expect(largestDifference(output(trainer), golden('output'))).toBeLessThan(limits.value);
      const { losses, gradients } = firstSteps(trainer, 11);
      expect(Math.abs(losses[0] - golden('loss')[0])).toBeLessThan(limits.value);
      expect(worstError(gradients, (name) => golden(`grad.${name}`))).toBeLessThan(limits.gradient);
      expect(largestDifference(losses, golden('adam_losses'))).toBeLessThan(limits.value);
    });

    test('has the spherical losses of PhysicsNeMo', async () => {
      const overrides = ['model.loss_fn=l2sphere'];
      const trainer = await trainerFor(device, { ...GOLDEN, precision: 'float32', partitions: 3, overrides });
      expect(relativeError([trainer.validate(0)[0].loss], golden('loss_sphere_relative'))).toBeLessThan(1e-5);
      expect(relativeError([trainer.step(0, 1e-3)], golden('loss_sphere'))).toBeLessThan(1e-5);
    });

    test.for([
      [2, 'id'],
      [3, 'balanced'],
      [4, 'latlon'],
      [8, 'balanced'],
    ])('gives the same with %i partitions by %s', async ([partitions, method], { skip }) => {
      skip(device.info.software && partitions < 8, SLOW);
      const trainer = await trainerFor(device, { ...GOLDEN, precision: 'float32', partitions, method });
      expect(largestDifference(output(trainer), golden('output'))).toBeLessThan(1e-5);
      const { losses, gradients } = firstSteps(trainer, 11);
      expect(worstError(gradients, (name) => golden(`grad.${name}`))).toBeLessThan(1e-4);
      expect(largestDifference(losses, golden('adam_losses'))).toBeLessThan(1e-4);
    });

    test('recomputes to the same bits in less memory', async ({ skip }) => {
      skip(device.info.software, SLOW);
      const [kept, recomputed] = await Promise.all(
        [false, true].map((recompute) =>
          trainerFor(device, {
            overrides: [...TINY, 'model.processor_layers=9', 'data.mesh_level=3', `model.recompute=${recompute}`],
          }),
        ),
      );
      expect(firstSteps(recomputed, 2)).toEqual(firstSteps(kept, 2));
      expect(recomputed.compileStep().plan.memory.arenaBytes).toBeLessThan(kept.compileStep().plan.memory.arenaBytes);
    });

    test('averages replicas, each with a sample of its own', async () => {
      const settings = { overrides: TINY, precision: 'float32' };
      const single = await trainerFor(device, settings);
      const alone = [0, 1].map((step) => ({ loss: single.step(step, 0), flat: device.read(single.model.gradients) }));
      expect(Math.abs(alone[0].loss - alone[1].loss)).toBeGreaterThan(1e-3);
      const both = await trainerFor(device, { ...settings, partitions: 2, replicas: 2 });
      expect(both.step(0, 0)).toBeCloseTo((alone[0].loss + alone[1].loss) / 2, 5);
      const average = alone[0].flat.map((value, at) => (value + alone[1].flat[at]) / 2);
      expect(relativeError(device.read(both.model.gradients), average)).toBeLessThan(1e-5);
    });
  });
}
