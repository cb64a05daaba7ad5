import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fastestWave } from '../../../../main/workloads/swe/fastest-wave';
import { colatitude } from '../../../../main/workloads/swe/grid';
import { RADIUS } from '../../../../main/workloads/swe/planet';

test('solid rotation about any axis adds its wind to the wave speed', () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  const grids = fc.constantFrom({ height: 32, width: 64 }, { height: 33, width: 50 });
  const property = fc.property(grids, between(0, Math.PI), between(0, 7), between(0, 100), (grid, tilt, turn, wind) => {
    const points = grid.height * grid.width;
    const fields = new Float64Array(3 * points).fill(300 ** 2, 0, points);
    for (let at = 0; at < points; at++) {
      const theta = colatitude(Math.floor(at / grid.width), grid.height);
      const away = (2 * Math.PI * at) / grid.width - turn;
      const alongAxis = Math.cos(theta) * Math.cos(tilt) + Math.sin(theta) * Math.sin(tilt) * Math.cos(away);
      fields[points + at] = (2 * wind * alongAxis) / RADIUS;
    }
    expect(Math.abs(fastestWave(fields, grid) - 300 - wind)).toBeLessThan(0.01 * wind + 1e-9);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
