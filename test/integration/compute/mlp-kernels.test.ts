import { describe, expect, test } from 'vitest';
import { worstError } from '../../../main/compute/conformance/check';
import { NativeDevice } from '../../../main/compute/native/device';
import { LARGE_SIZES, largeCases, resultsOn } from '../../support/block-results';
import { BACK_ENDS } from '../../support/devices';

for (const { kind, absent } of BACK_ENDS.filter((backEnd) => backEnd.kind in LARGE_SIZES)) {
  describe.skipIf(absent)(`${kind} ${absent ?? ''}`, () => {
    test.each(largeCases(kind))(
      '$name matches its expansion, and repeats on any number of threads',
      { timeout: 60_000 },
      (each) => {
        const [one, three, expanded] = [1, 3, 2].map((threads, at) =>
          resultsOn(new NativeDevice(kind, 0, threads), each, at < 2),
        );
        expect([one.fused, expanded.fused]).toEqual([true, false]);
        one.values.forEach((values, index) => {
          expect(worstError(values, three.values[index]).error).toBe(0);
          expect(worstError(values, expanded.values[index]).error).toBeLessThan(each.tolerance!);
        });
      },
    );
  });
}
