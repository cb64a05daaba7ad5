import { describe, expect, it } from 'vitest';
import { decodeSafetensors, readSafetensors } from '../../../../main/formats/safetensors';
import { normalisationIn } from '../../../../main/workloads/graphcast/checkpoint';
import { ForecastWriter, decodeForecast } from '../../../../main/workloads/graphcast/forecast-file';
import { countParameters, initialWeights, parameterTable } from '../../../../main/workloads/graphcast/parameters';
import { buckets } from '../../../../main/workloads/graphcast/weights';
import { modelSizeOf, readFlat } from '../../../../main/workloads/graphcast/weights-file';
import { buildGraphs } from '../../../../main/workloads/partition/build-graphs';
import { GOLDEN } from '../../../support/training';

const golden = await readSafetensors(GOLDEN.weights);
const small = parameterTable({ hidden: 16, layers: 3 });
const full = parameterTable({ hidden: 128, layers: 16 });
const stateDict = () =>
  new Map(
    [...golden.tensors].flatMap(([name, tensor]) => (name.startsWith('weight.') ? [[name.slice(7), tensor]] : [])),
  );
const load = (tensors) =>
  readFlat({ tensors, metadata: {} }, 'w', parameterTable(modelSizeOf({ tensors }, 'w')), 'weight');

describe('parameters', () => {
  it("are as many as PhysicsNeMo's", () => {
    expect([countParameters(full), full.parameters.length]).toEqual([2_219_779, 256]);
  });

  it('start uniform within 1/√fan-in, from the seed', () => {
    const weights = initialWeights(small, 1);
    const { offset } = small.parameters.find(({ name }) => name === 'encoder.edge_mlp.model.0.weight');
    const scaled = weights.slice(offset, offset + 16 * 48).map((value) => value * Math.sqrt(48));
    expect(Math.max(...scaled.map(Math.abs))).toBeLessThanOrEqual(1);
    expect(scaled.reduce((sum, value) => sum + value * value, 0) / scaled.length).toBeCloseTo(1 / 3, 1);
    expect(initialWeights(small, 1)).toEqual(weights);
    expect(initialWeights(small, 2)).not.toEqual(weights);
  });

  it('fall into a few buckets that cover the buffer', () => {
    const runs = buckets(full);
    expect(runs).toHaveLength(5);
    expect([0, ...runs.map(({ end }) => end)]).toEqual([...runs.map(({ start }) => start), full.length]);
  });

  it('come with no normalisation that would divide by zero', () => {
    const channels = (...values) => ({ dtype: 'F64', shape: [3], data: Float64Array.from(values) });
    const tensors = new Map([
      ['normalisation.mean', channels(1, 2, 3)],
      ['normalisation.deviation', channels(1, 0, 3)],
    ]);
    expect(() => normalisationIn({ tensors, metadata: {} }, 'w')).toThrow('[1, 0, 3]. Each must be positive');
  });

  it('load from a state dict, with or without the concat trick', () => {
    const expected = readFlat(golden, 'golden', small, 'weight');
    const tensors = stateDict();
    expect(load(tensors)).toEqual(expected);
    expect(load(new Map([...tensors].map(([name, each]) => [`module._orig_mod.${name}`, each])))).toEqual(expected);

    const rename = (from, to) => {
      tensors.set(`encoder.edge_mlp.${to}`, tensors.get(`encoder.edge_mlp.${from}`));
      tensors.delete(`encoder.edge_mlp.${from}`);
    };
    const { data } = tensors.get('encoder.edge_mlp.model.0.weight');
    ['lin_efeat', 'lin_src', 'lin_dst'].forEach((name, piece) => {
      const columns = data.filter((_, at) => Math.floor(at / 16) % 3 === piece);
      tensors.set(`encoder.edge_mlp.${name}`, { dtype: 'F32', shape: [16, 16], data: columns });
    });
    tensors.delete('encoder.edge_mlp.model.0.weight');
    rename('model.0.bias', 'bias');
    for (const layer of [2, 3])
      for (const kind of ['weight', 'bias']) rename(`model.${layer}.${kind}`, `model.${layer - 1}.${kind}`);
    expect(load(tensors)).toEqual(expected);
  });

  const vector = (...values) => ({ dtype: 'F32', shape: [values.length], data: Float32Array.from(values) });
  it.each([
    [(tensors) => tensors.delete('decoder.node_mlp.model.3.bias'), /no tensor "decoder.node_mlp.model.3.bias"/],
    [(tensors) => tensors.set('finale.model.2.bias', vector(1, 2)), /shape \[2\]. It must be \[3\]/],
    [(tensors) => tensors.set('finale.model.2.bias', vector(1, NaN, 2)), /entry 1 .* is NaN/],
    [(tensors) => tensors.set('finale.model.4.weight', vector(1)), /no part of a model/],
    [(tensors) => tensors.clear(), /holds no GraphCast weights/],
  ])('are refused with the cause (%#)', (damage, message) => {
    const tensors = stateDict();
    damage(tensors);
    expect(() => load(tensors)).toThrow(message);
  });
});

it("a forecast is stored in the solver's orientation", () => {
  const { latLon, count } = buildGraphs({ height: 5, width: 8, level: 0 }).nodes.grid;
  const state = Float32Array.from(
    { length: 3 * count },
    (_, at) => latLon[2 * Math.floor(at / 3) + Math.min(at % 3, 1)],
  );
  const writer = new ForecastWriter({ height: 5, width: 8 }, 1);
  writer.add(1, state, state);
  const file = decodeSafetensors(writer.encode(3600, 7), 'forecast');
  const [latitude, longitude] = [0, 1].map((channel) => [
    ...decodeForecast(file, 'forecast', channel, 5).truth.slice(40),
  ]);
  expect(latitude.filter((_, at) => at % 8 === 0)).toEqual([90, 45, 0, -45, -90]);
  expect(longitude.slice(0, 8)).toEqual([0, 45, 90, 135, 180, -135, -90, -45]);
  expect(decodeForecast(file, 'forecast', 0, 3)).toMatchObject({ times: 2, height: 3, width: 5, trainedSteps: 7 });
});
