import { expect, it } from 'vitest';
import { planGraph } from '../../../../main/compute/planner/planner';
import { splitAtCollectives } from '../../../../main/compute/planner/segments';
import { loadConfig } from '../../../../main/workloads/graphcast/config';
import { splitAtBorder } from '../../../../main/workloads/graphcast/distribution/interior';
import { Model } from '../../../../main/workloads/graphcast/model';
import { prepare } from '../../../../main/workloads/graphcast/problem';
import { settings } from '../../../../main/workloads/graphcast/settings';
import { H100 } from '../../../support/planned-devices';

const LAYERS = 4;
const config = await loadConfig(undefined, [
  'data.angular_resolution=1.40625',
  'data.mesh_level=5',
  `model.processor_layers=${LAYERS}`,
]);

async function rankOf(size, device, recompute) {
  const { problem } = await prepare(settings.parse({ kind: 'train' }), config, device, { id: 0, rank: 1, size });
  const { plan } = planGraph(new Model(problem).stepGraph({ recompute, prefetch: true }), device);
  return { plan, part: problem.parts[1] };
}

/** For each halo exchange, the dispatches that are issued between its start and its wait. */
function underExchanges(plan) {
  const issued = splitAtCollectives(plan).flatMap(({ dispatches }) => dispatches.map((at) => plan.dispatches[at]));
  return issued.flatMap(({ operation, outputs: [, request] }, start) => {
    const end = issued.findLastIndex(({ outputs }) => outputs[1] === request);
    return operation === 'allToAll' ? [issued.slice(start + 1, end)] : [];
  });
}

it.each([
  [2, 'cpu', false],
  [5, 'cuda', false],
  [8, 'cuda', true],
])('computes most edges while each halo travels, both ways: %i ranks on %s', async (size, kind, recompute) => {
  const { plan, part } = await rankOf(size, { ...H100, kind }, recompute);
  const passes = ['g2m', ...Array(LAYERS).fill('mesh'), 'm2g'];
  const expected = [
    ...passes.map((name) => [name, 'mlp']),
    ...passes.toReversed().map((name) => [name, 'mlpGradient']),
  ];
  const exchanges = underExchanges(plan);
  expect(exchanges).toHaveLength(expected.length);
  expected.forEach(([name, operation], at) => {
    const blocks = exchanges[at].filter((each) => each.operation === operation && each.scope.endsWith('/interior'));
    expect(blocks.map(({ scope }) => scope)).toEqual([expect.stringContaining(`${name} halo`)]);
    const [block] = blocks;
    const x0 = block.inputs[block.attributes.inputRoles.split(' ').indexOf('x0')];
    expect(plan.views[x0].shape[0] / part.graphs[name].edges.length).toBeGreaterThan(0.7);
  });
});

it('keeps an expanded block between start and wait too', async () => {
  const { plan } = await rankOf(2, { ...H100, kind: 'vulkan', kernels: [] }, false);
  const isInterior = ({ scope }) => scope.includes('halo/interior');
  const hidden = underExchanges(plan).map((dispatches) => dispatches.filter(isInterior).length);
  expect(Math.min(...hidden)).toBeGreaterThan(0);
  expect(hidden.reduce((sum, count) => sum + count)).toBe(plan.dispatches.filter(isInterior).length);
});

it('splits before the first destination that hears from another part', () => {
  // Part 1 reads rows 7 of part 0, its own 2, 4 and 5, and row 0 of part 2.
  const needs = [[7], [2, 4, 5], [0]].map((rows) => Int32Array.from(rows));
  const split = (src, dst) => splitAtBorder({ src: Int32Array.from(src), dst: Int32Array.from(dst), needs }, 1);
  const { interior, border } = split([1, 2, 3, 0, 4, 1], [0, 1, 3, 3, 4, 4]);
  expect([[...interior.src], [...interior.dst], interior.destinations]).toEqual([[2, 4], [0, 1], 3]);
  expect(border.needs.map((rows) => [...rows])).toEqual([[7], [2, 5], [0]]);
  expect([[...border.src], [...border.dst]]).toEqual([
    [2, 0, 3, 1],
    [0, 0, 1, 1],
  ]);
  expect(split([1, 0, 2], [2, 2, 3])).toBeUndefined();
  expect(split([1, 2, 3], [0, 1, 2])).toBeUndefined();
});
