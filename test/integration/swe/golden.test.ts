import { expect, it } from 'vitest';
import { readSafetensors } from '../../../main/formats/safetensors';
import { quadratureWeights } from '../../../main/workloads/swe/grid';
import { SphericalStepper } from '../../../main/workloads/swe/stepper';
import { SphericalTransform } from '../../../main/workloads/swe/transform';
import { error, evaluate, onDevices, simulation } from './helpers';

const golden = {
  32: (await readSafetensors('test/data/golden/swe_32x64.safetensors')).tensors,
  64: (await readSafetensors('test/data/golden/swe_64x128.safetensors')).tensors,
};

/** The files hold [field, l, m, part], with imaginary parts at m = 0 that never reach the grid. */
function coefficients(height, name) {
  const { data, shape } = golden[height].get(name);
  return data.map((value, at) => (at % (2 * shape[2]) === 1 ? 0 : value));
}
const asFile = (state) => state.permute([2, 3, 0, 1]);

function solver(height, dtype, start, step = 0) {
  const transform = new SphericalTransform({ height, width: 2 * height }, dtype);
  const stepper = new SphericalStepper(transform, 150, { viscosity: 0, hyperdiffusion: true });
  const { orders } = transform;
  const spectrum = transform.constant('start', [3, orders, orders, 2], coefficients(height, `${start}.spec${step}`));
  return { transform, stepper, initial: (graph) => graph.copy(spectrum.permute([2, 3, 0, 1])) };
}

it('has the Clenshaw-Curtis weights', () => {
  quadratureWeights(32).forEach((weight, row) =>
    expect(weight).toBeCloseTo(golden[32].get('quad_weights').data[row], 14),
  );
  expect(quadratureWeights(33).reduce((sum, weight) => sum + weight)).toBeCloseTo(2, 14);
});

onDevices('torch-harmonics', (device) => {
  it.each(['random', 'galewsky'])('gives the same transforms of the %s state', (start) => {
    const { transform, initial } = solver(32, 'float64', start);
    const grid = golden[32].get(`${start}.grid0`).data;
    expect(
      error(
        evaluate(device(), (graph) => transform.toGrid(graph, initial(graph))),
        grid,
      ),
    ).toBeLessThan(1e-12);
    const values = transform.constant('grid', [3, 32, 64], grid);
    const analysed = evaluate(device(), (graph) =>
      asFile(transform.fromGrid(graph, values, graph.temporary('float64', transform.stateShape))),
    );
    expect(error(analysed, coefficients(32, `${start}.spec0`))).toBeLessThan(1e-12);
  });

  it('gives the same tendency and start-up steps', () => {
    const { transform, stepper, initial } = solver(32, 'float64', 'random');
    const tendency = evaluate(device(), (graph) => asFile(transform.tendency(graph, initial(graph))));
    expect(error(tendency, coefficients(32, 'random.tendency0'))).toBeLessThan(1e-12);
    for (const steps of [1, 2, 3]) {
      const state = evaluate(device(), (graph) => asFile(stepper.advance(graph, initial(graph), steps)));
      expect(error(state, coefficients(32, `random.spec${steps}`))).toBeLessThan(1e-12);
    }
  });

  it.each([
    [32, 'random', 'float64', 1e-12],
    [32, 'galewsky', 'float64', 1e-12],
    [64, 'random', 'float64', 1e-12],
    [64, 'galewsky', 'float64', 1e-12],
    [64, 'random', 'float32', 1e-5],
  ])('gives the same state after 24 steps: %i rows, %s, %s', (height, start, dtype, tolerance) => {
    const { transform, stepper, initial } = solver(height, dtype, start);
    const grid = evaluate(device(), (graph) => transform.toGrid(graph, stepper.advance(graph, initial(graph), 24)));
    expect(error(grid, golden[height].get(`${start}.gridN`).data)).toBeLessThan(tolerance);
  });

  it('gives the same state after an unbroken day, however it is divided', async ({ skip }) => {
    skip(device().info.software, 'too slow on a software GPU');
    const run = await simulation(device(), { initial: 'test/data/golden/swe_64x128.safetensors:galewsky.grid0' });
    for (const steps of [1, 2, 21]) run.advance(steps);
    expect(error(run.fields(), golden[64].get('galewsky.gridN').data)).toBeLessThan(1e-11);
    run.advance(552);
    const { transform, initial } = solver(64, 'float64', 'galewsky', 576);
    expect(
      error(
        run.fields(),
        evaluate(device(), (graph) => transform.toGrid(graph, initial(graph))),
      ),
    ).toBeLessThan(1e-10);
  });
});
