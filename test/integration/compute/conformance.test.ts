import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { checkCase } from '../../../main/compute/conformance/check';
import { BASIC_CASES, fusedCases } from '../../../main/compute/conformance/suite';
import { findDevices } from '../../../main/compute/devices';
import { NativeDevice } from '../../../main/compute/native/device';
import { BACK_ENDS } from '../../support/devices';
import { randomCase } from '../../support/random-cases';

const CASES = [...BASIC_CASES, ...Array.from({ length: 45 }, (_, seed) => randomCase(seed))];

/** The CPU's kernels are compiled once for each instruction set. */
const TARGETS = BACK_ENDS.flatMap((backEnd) =>
  backEnd.kind !== 'cpu'
    ? { ...backEnd, isa: '' }
    : ['avx512', 'avx2', 'baseline'].map((isa) => {
        vi.stubEnv('SLIPWAY_CPU_ISA', isa);
        return { kind: backEnd.kind, isa, absent: findDevices('cpu').problem };
      }),
);

test('the CPU has kernels for at least one instruction set', () => {
  expect(TARGETS.filter(({ isa, absent }) => isa && !absent)).not.toEqual([]);
});

for (const { kind, isa, absent } of TARGETS) {
  describe.skipIf(absent)(`${kind} ${isa} ${absent ?? ''}`, () => {
    let device;
    beforeAll(() => {
      vi.stubEnv('SLIPWAY_CPU_ISA', isa);
      device = new NativeDevice(kind, 0, 3);
    });
    afterAll(() => device.close());

    test.for(CASES)('$name', (each, { skip }) => {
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
