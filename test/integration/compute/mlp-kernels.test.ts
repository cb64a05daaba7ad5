import { describe, expect, test } from 'vitest';
import { CaseData, type ConformanceCase } from '../../../main/compute/conformance/case';
import { worstError } from '../../../main/compute/conformance/check';
import { mlp } from '../../../main/compute/fused/mlp';
import { blockCases, projectionCases } from '../../../main/compute/fused/mlp/cases';
import { project } from '../../../main/compute/fused/project';
import { Graph } from '../../../main/compute/graph';
import { NativeDevice } from '../../../main/compute/native/device';
import { BACK_ENDS } from '../../support/devices';

// More rows than the reference interpreter can take, so that every task and every block of threads has several tiles.
const SIZES = {
  cpu: [
    { precision: 'float32', rows: 5002, width: 40 },
    { precision: 'float32', rows: 1201, width: 150 },
  ],
  cuda: [
    { precision: 'tf32', rows: 40_001, width: 128 },
    { precision: 'bfloat16', rows: 40_002, width: 128 },
    { precision: 'bfloat16', rows: 20_001, width: 256 },
  ],
};

function evaluate(kind, { build, precision }: ConformanceCase, { threads = 2, fuse = true }) {
  const [graph, device] = [new Graph(precision), new NativeDevice(kind, 0, threads)];
  try {
    const results = build(graph, new CaseData());
    const program = device.compile(graph, { fuse });
    program.run();
    const fused = program.plan.dispatches.some(({ operation }) => /^(mlp|project)/.test(operation));
    return { fused, values: results.map((result) => device.read(result)) };
  } finally {
    device.close();
  }
}

for (const { kind, absent } of BACK_ENDS.filter((backEnd) => backEnd.kind in SIZES)) {
  const cases = (['forward', 'backward'] as const).flatMap((pass) => [
    ...blockCases(mlp, pass, SIZES[kind]),
    ...projectionCases(project, pass, SIZES[kind]),
  ]);
  describe.skipIf(absent)(`${kind} ${absent ?? ''}`, () => {
    test.each(cases)(
      '$name matches its expansion, and repeats on any number of threads',
      { timeout: 60_000 },
      (each) => {
        const [one, three, expanded] = [{ threads: 1 }, { threads: 3 }, { fuse: false }].map((options) =>
          evaluate(kind, each, options),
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
