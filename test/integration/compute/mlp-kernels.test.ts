import { describe, expect, test } from 'vitest';
import { worstError } from '../../../main/compute/conformance/check';
import { NativeDevice } from '../../../main/compute/native/device';
import { LARGE_SIZES, largeCases, runnerOf } from '../../support/block-results';
import { BACK_ENDS } from '../../support/devices';

for (const { kind, absent } of BACK_ENDS.filter((backEnd) => backEnd.kind in LARGE_SIZES)) {
  describe.skipIf(absent)(`${kind} ${absent ?? ''}`, () => {
    test.each(largeCases(kind))(
      '$name matches its expansion, and repeats on any number of threads',
      { timeout: 60_000 },
      (each) => {
        const run = runnerOf(each);
        const [one, three] = [1, 3].map((threads) => run(new NativeDevice(kind, 0, threads)));
        const expanded = run(new NativeDevice(kind, 0, 2), false);
        expect([one.fused, expanded.fused]).toEqual([true, false]);
        one.values.forEach((values, index) => {
          expect(worstError(values, three.values[index]).error).toBe(0);
          expect(worstError(values, expanded.values[index]).error).toBeLessThan(each.tolerance!);
        });
      },
    );
  });
}
