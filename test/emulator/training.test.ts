import { expect, test } from 'vitest';
import { GOLDEN, TINY, firstSteps, goldenValues, trainerFor, worstError } from '../support/training';
import { openEmulated } from './devices';

test('a step in TF32 has the gradients of PhysicsNeMo', async () => {
  const golden = await goldenValues();
  const { gradients } = firstSteps(await trainerFor(openEmulated('H100'), { ...GOLDEN, precision: 'tf32' }), 1);
  expect(worstError(gradients, (name) => golden(`grad.${name}`))).toBeLessThan(1e-2);
});

test('a wide model in bfloat16 has the gradients of float32, on either chip', async () => {
  const overrides = [...TINY, 'model.hidden_dim=136'];
  const gradientsOn = async (chip, precision) =>
    firstSteps(await trainerFor(openEmulated(chip), { overrides, precision }), 1).gradients;
  const exact = await gradientsOn('H100', 'float32');
  for (const chip of ['H100', 'A100']) {
    const error = worstError(await gradientsOn(chip, 'bfloat16'), (name) => exact[name]);
    expect(error).toBeLessThan(3e-2);
  }
});
