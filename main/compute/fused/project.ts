import type { DeviceInfo } from '../device';
import type { Precision } from '../dtype';
import type { Graph } from '../graph';
import { sameShape } from '../layout';
import { defineFused, demand, type Call } from '../operation';
import type { Tensor } from '../tensor';
import { projectionCases } from './mlp/cases';
import { cpuPartials, cudaPartialBytes, cudaScratch, cudaSlabBytes, kernelAccepts } from './mlp/kernels';
import { callWithRoles, rolesOf, termsOf, type RoleAttributes } from './mlp/roles';

type Attributes = RoleAttributes & { precision: Precision };

function check(call: Call<Attributes>): void {
  const { x, weight0, weight1 = weight0 } = rolesOf(call).given;
  const square = [x.shape[1], x.shape[1]];
  demand(
    x.rank === 2 && [weight0, weight1].every(({ shape }) => sameShape(shape, square)),
    'the weights must be square, and as wide as the rows',
  );
}

function supports(device: DeviceInfo, call: Call<Attributes>): boolean {
  const { given, results } = rolesOf(call);
  const activations = ['x', 'addend', 'image0', 'image1'].flatMap((role) =>
    [given[role] ?? [], results[role] ?? []].flat(),
  );
  return kernelAccepts(device, { ...call, precision: call.attributes.precision, activations, width: given.x.shape[1] });
}

/** Takes the images' cotangents, and adds the gradient of x to `addend`, which may be that very result. */
export const projectGradient = defineFused<Attributes>({
  name: 'projectGradient',
  check,
  expand(graph, call) {
    const { given, results } = rolesOf(call);
    let add: Tensor | undefined = given.addend;
    for (const term of termsOf(given, 'image')) {
      const cotangent = given[`image${term}`];
      graph.matmul(cotangent.transpose(), given.x, { out: results[`weight${term}`] });
      const out = term === 0 && given.image1 ? undefined : results.x;
      if (results.x) add = graph.matmul(cotangent, given[`weight${term}`], { add, out });
    }
  },
  supports,
  scratch(device, call) {
    const { x, weight1 } = rolesOf(call).given;
    const sizes = [x.shape[0], x.shape[1], weight1 ? 2 : 1] as const;
    return device.kind === 'cuda'
      ? cudaScratch(cudaSlabBytes(x.shape[1], 2), cudaPartialBytes(device, ...sizes))
      : [cpuPartials(...sizes)];
  },
  cases: projectionCases(project, 'backward'),
});

export const projection = defineFused<Attributes>({
  name: 'project',
  inPlace: () => false,
  check,
  expand(graph, call) {
    const { given, results } = rolesOf(call);
    for (const term of termsOf(given, 'weight')) {
      graph.matmul(given.x, given[`weight${term}`].transpose(), { out: results[`image${term}`] });
    }
  },
  supports,
  scratch: (device, { inputs: [x] }) => (device.kind === 'cuda' ? cudaScratch(cudaSlabBytes(x.shape[1], 2)) : []),
  gradient(graph, call, adjoints) {
    const { given, results } = rolesOf(call);
    const accumulator = adjoints.wants(given.x) ? adjoints.accumulator(given.x) : undefined;
    const inputs: Record<string, Tensor | undefined> = { ...given, addend: accumulator?.sofar };
    const gradients: Record<string, Tensor | undefined> = { x: accumulator?.out };
    for (const term of termsOf(given, 'weight')) {
      inputs[`image${term}`] = adjoints.orZeros(results[`image${term}`]);
      gradients[`weight${term}`] = adjoints.destination(given[`weight${term}`]);
    }
    graph.call(projectGradient, callWithRoles(inputs, gradients, call.attributes));
  },
  cases: projectionCases(project, 'forward'),
});

/** x Wᵀ for each of one or two square weights, reading x once. */
export function project(graph: Graph, x: Tensor, weights: readonly Tensor[]): Tensor[] {
  demand(weights.length === 1 || weights.length === 2, 'A projection has 1 or 2 weights.');
  const images = weights.map(() => graph.temporary(x.dtype, x.shape, 'projected'));
  const inputs = { x, weight0: weights[0], weight1: weights[1] };
  graph.call(
    projection,
    callWithRoles(inputs, { image0: images[0], image1: images[1] }, { precision: graph.precision }),
  );
  return images;
}
