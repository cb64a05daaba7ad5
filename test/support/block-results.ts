import { CaseData, type ConformanceCase } from '../../main/compute/conformance/case';
import type { Device } from '../../main/compute/device';
import { mlp } from '../../main/compute/fused/mlp';
import { blockCases, projectionCases, type Size } from '../../main/compute/fused/mlp/cases';
import { project } from '../../main/compute/fused/project';
import { Graph } from '../../main/compute/graph';

// More rows than the reference interpreter can take, so that every task and every block of threads has several tiles.
export const LARGE_SIZES: Record<string, Size[]> = {
  cpu: [{ precision: 'float32', rows: 5002, width: 40 }],
  cuda: [
    { precision: 'bfloat16', rows: 30_001, width: 256 },
    { precision: 'tf32', rows: 20_001, width: 200 },
    { precision: 'tf32', rows: 40_001, width: 128 },
    { precision: 'bfloat16', rows: 40_002, width: 128 },
  ],
};

export function largeCases(kind: string): ConformanceCase[] {
  return (LARGE_SIZES[kind] ?? []).flatMap((size) =>
    (['backward', 'forward'] as const).flatMap((pass) => [
      ...blockCases(mlp, pass, [size]),
      ...projectionCases(project, pass, [size]),
    ]),
  );
}

/** Records a case once. The function then runs it on a device, which it closes, and says if the kernels were fused. */
export function runnerOf({ build, precision }: ConformanceCase) {
  const graph = new Graph(precision);
  const results = build(graph, new CaseData());
  return (device: Device, fuse = true) => {
    try {
      const program = device.compile(graph, { fuse });
      program.run();
      const fused = program.plan.dispatches.some(({ operation }) => /^(mlp|project)/.test(operation));
      return { fused, values: results.map((result) => device.read(result)) };
    } finally {
      device.close();
    }
  };
}
