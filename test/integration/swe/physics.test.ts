import { expect, it } from 'vitest';
import { persistent } from '../../../main/compute/tensor';
import { extremes, totalMass } from '../../../main/workloads/swe/frames';
import { quadratureWeights } from '../../../main/workloads/swe/grid';
import { GRAVITY } from '../../../main/workloads/swe/planet';
import { randomStates, sampleKey } from '../../../main/workloads/swe/random-state';
import { createSampler } from '../../../main/workloads/swe/sampler';
import { analyticState } from '../../../main/workloads/swe/spherical-cases';
import { SphericalTransform } from '../../../main/workloads/swe/transform';
import { error, evaluate, onDevices, simulation } from './helpers';

const within = (found, wanted, share) => expect(Math.abs(found / wanted - 1)).toBeLessThan(share);
const distance = (a, b) => Math.sqrt(a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0) / a.length);
const key = (...parts) => persistent('key', 'int32', [2], sampleKey(...parts));

function sphere(device) {
  it("has Galewsky's viscous extremes at T85 after 4 and 144 hours", async () => {
    const run = await simulation(device(), { case: 'galewsky', viscosity: 1e5, hyperdiffusion: false });
    expect(run.dt).toBe(150);
    run.advance(96);
    const early = extremes(run.fields());
    expect(Math.abs(early.maxima[0] / GRAVITY - 10_181)).toBeLessThan(2);
    expect(Math.abs(early.minima[0] / GRAVITY - 9052.9)).toBeLessThan(2);
    within(early.maxima[2], 3.23e-6, 0.03);
    within(early.minima[2], -1.96e-6, 0.03);
    run.advance(3456 - 96);
    const late = extremes(run.fields());
    within(late.maxima[1], 9.29e-5, 0.03);
    within(late.minima[1], -7.36e-5, 0.03);
  });

  it("starts Galewsky's jet from the published depth", () => {
    const values = analyticState('galewsky', { height: 9, width: 4 });
    expect(values[8 * 4] / GRAVITY).toBeCloseTo(10158.1861704546, 6);
  });

  it.each(['64x128', '33x50'])("holds Williamson's case 2 steady for five days at %s", async (grid) => {
    const run = await simulation(device(), { case: 'williamson2', grid, hyperdiffusion: false });
    const start = run.fields();
    run.advance(2880);
    const points = start.length / 3;
    expect(distance(run.fields().subarray(0, points), start) / 2.94e4).toBeLessThan(1e-13);
  });

  it("carries Williamson's case 6 east at about the Rossby-Haurwitz speed, keeping its mass", async () => {
    const run = await simulation(device(), { case: 'williamson6', grid: '64x128' });
    const start = run.fields();
    run.advance(576);
    const end = run.fields();
    const phase = (fields) => {
      const row = fields.subarray(16 * 128, 17 * 128);
      const [sine, cosine] = [Math.sin, Math.cos].map((wave) =>
        row.reduce((sum, value, j) => sum + value * wave((4 * 2 * Math.PI * j) / 128), 0),
      );
      return (Math.atan2(sine, cosine) * 180) / Math.PI / 4;
    };
    // Without divergence it would be 12.2° a day; a free surface slows it a little.
    within(phase(end) - phase(start), 11.5, 0.06);
    within(totalMass(end, 128, quadratureWeights(64)), totalMass(start, 128, quadratureWeights(64)), 1e-13);
  });

  it.each([
    ['random', '360x720'],
    ['williamson6', '256x512'],
  ])('is stable with its default step for %s at %s', async (name, grid) => {
    const run = await simulation(device(), { case: name, grid, precision: 'float32', hyperdiffusion: false });
    const before = extremes(run.fields());
    run.advance(500);
    expect(extremes(run.fields()).maxima[0]).toBeLessThan(1.1 * before.maxima[0]);
  });

  it.each(['galewsky', 'williamson6', 'random'])(
    'is stable at the longest step that it accepts for %s',
    async (name) => {
      const options = {
        case: name,
        grid: name === 'galewsky' ? '256x512' : '96x192',
        precision: 'float32',
        hyperdiffusion: false,
      };
      const refusal = await simulation(device(), { ...options, dt: 1e4 }).catch(({ message }) => message);
      const run = await simulation(device(), { ...options, dt: Number(/the limit is (\d+)/.exec(refusal)[1]) });
      const before = extremes(run.fields());
      run.advance(1500);
      expect(extremes(run.fields()).maxima[0]).toBeLessThan(1.1 * before.maxima[0]);
    },
  );

  it('refuses a step that is unstable', async () => {
    await expect(simulation(device(), { grid: '512x1024', dt: 150 })).rejects.toThrow(
      /150 s is unstable.*Set dt to 66/,
    );
    expect(() => createSampler({ height: 720, width: 1440, dt: 3600, dtSolver: 150 })).toThrow(/data\.dt_solver/);
  });
}

function samples(device) {
  it("have the reference's statistics, and no mean vorticity or divergence", () => {
    const transform = new SphericalTransform({ height: 256, width: 512 }, 'float64');
    const fields = evaluate(device(), (graph) =>
      transform.toGrid(graph, randomStates(transform, 0.2)(graph, key(1, 'a', 0))),
    );
    const points = 256 * 512;
    const means = [GRAVITY * 1e4, 0, 0];
    [1151, 9.72e-6, 9.72e-6].forEach((deviation, field) => {
      const values = fields.subarray(field * points, (field + 1) * points);
      within(distance(values, new Float64Array(points).fill(means[field])), deviation, 0.1);
      const mean = totalMass(values, 512, quadratureWeights(256)) / 1024;
      expect(Math.abs(mean - means[field]) / deviation).toBeLessThan(field === 0 ? 0.05 : 1e-12);
    });
  });

  it("depend on their key alone, and lie in the order of the graphs' grid nodes", () => {
    const sampler = createSampler({ height: 16, width: 32, dt: 3600, dtype: 'float64' });
    const draw = (...parts) => evaluate(device(), (graph) => sampler.toGrid(graph, sampler.draw(graph, key(...parts))));
    const sample = draw(1, 'training', 7);
    expect(draw(1, 'training', 7)).toEqual(sample);
    for (const other of [draw(2, 'training', 7), draw(1, 'validation', 7), draw(1, 'training', 8)]) {
      expect(other[300]).not.toBe(sample[300]);
    }
    const transform = new SphericalTransform({ height: 16, width: 32 }, 'float64');
    const solver = evaluate(device(), (graph) => transform.toGrid(graph, sampler.draw(graph, key(1, 'training', 7))));
    const turned = solver.map((_, at) => sample[3 * ((15 - ((at >> 5) & 15)) * 32 + ((at + 15) & 31)) + (at >> 9)]);
    expect(error(turned, solver)).toBeLessThan(1e-13);
  });
}

function plane(device) {
  async function depthAfter(side, dt, time) {
    const run = await simulation(device(), { case: 'planar', grid: `${side}x${side}`, dt });
    run.advance(Math.round(time / dt));
    const fields = run.fields();
    const stride = side / 32;
    return Float64Array.from({ length: 32 * 32 }, (_, at) => fields[(at >> 5) * stride * side + (at & 31) * stride]);
  }
  const order = ([coarse, middle, fine]) => Math.log2(distance(coarse, middle) / distance(middle, fine));

  it('conserves mass and momentum to rounding', async () => {
    const run = await simulation(device(), { case: 'planar', grid: '48x37' });
    const start = run.fields();
    run.advance(300);
    const [end, points] = [run.fields(), 48 * 37];
    const total = (at) => Array.from({ length: points }, (_, point) => at(point)).reduce((a, b) => a + b) / points;
    expect(distance(end, start)).toBeGreaterThan(0.01);
    expect(Math.abs(total((at) => end[at] - start[at]))).toBeLessThan(1e-15);
    for (const field of [1, 2]) expect(Math.abs(total((at) => end[at] * end[field * points + at]))).toBeLessThan(1e-15);
  });

  it('converges at fourth order in space and in time', async () => {
    const inSpace = await Promise.all([64, 128, 256].map((side) => depthAfter(side, 5e-4, 0.01)));
    const inTime = await Promise.all([8e-3, 4e-3, 2e-3].map((dt) => depthAfter(32, dt, 0.08)));
    expect(order(inSpace)).toBeCloseTo(4, 0.6);
    expect(order(inTime)).toBeCloseTo(4, 0.6);
  });

  it('takes a stable step on a fine grid, and refuses an unstable one', async () => {
    const run = await simulation(device(), { case: 'planar-bump', grid: '700x20' });
    run.advance(100);
    expect(extremes(run.fields()).maxima[0]).toBeLessThan(1.1);
    await expect(simulation(device(), { case: 'planar', dt: 0.01 })).rejects.toThrow(/0.01 is unstable on a 128x128/);
  });
}

onDevices('the sphere', sphere, ['cpu', 'cuda']);
onDevices('training samples', samples);
onDevices('the plane', plane, ['cpu', 'cuda']);
