import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkCase } from '../../../main/compute/conformance/check';
import { BASIC_CASES, fusedCases } from '../../../main/compute/conformance/suite';
import { NativeDevice } from '../../../main/compute/native/device';
import { BACK_ENDS } from '../../support/devices';

for (const { kind, absent } of BACK_ENDS) {
  describe.skipIf(absent)(`${kind} ${absent ?? ''}`, () => {
    let device;
    beforeAll(() => void (device = new NativeDevice(kind, 0, 3)));
    afterAll(() => device.close());

    test.for(BASIC_CASES)('$name', (each, { skip }) => {
      const result = checkCase(device, each);
      skip(result.outcome === 'skipped', result.detail);
      expect(result.outcome, result.detail).toBe('passed');
    });

    test('fused kernels match their expansions', () => {
      const results = fusedCases(device.info.kernels).map((each) => checkCase(device, each));
      expect(results.filter(({ outcome }) => outcome === 'failed')).toEqual([]);
    });
  });
}
