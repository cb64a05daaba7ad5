import { afterAll, beforeAll, describe } from 'vitest';
import { runOnce } from '../../../main/compute/device';
import { Graph } from '../../../main/compute/graph';
import { NativeDevice } from '../../../main/compute/native/device';
import { persistent } from '../../../main/compute/tensor';
import { Integration } from '../../../main/workloads/swe/integration';
import { settings } from '../../../main/workloads/swe/settings';
import { setUp } from '../../../main/workloads/swe/setup';
import { BACK_ENDS } from '../../support/devices';

/** Declares tests once for each back end, or for those named. */
export function onDevices(title, declare, kinds = BACK_ENDS.map(({ kind }) => kind)) {
  for (const { kind, absent } of BACK_ENDS.filter(({ kind }) => kinds.includes(kind))) {
    describe.skipIf(absent)(`${title} on ${kind} ${absent ?? ''}`, () => {
      let device;
      beforeAll(() => void (device = new NativeDevice(kind, 0, 1)));
      afterAll(() => device.close());
      declare(() => device);
    });
  }
}

export async function simulation(device, options) {
  const model = await setUp(settings.parse({ kind: 'simulate', steps: 0, ...options }));
  return Object.assign(new Integration(device, model), { dt: model.dt });
}

export function evaluate(device, build) {
  const graph = new Graph();
  const result = build(graph);
  const out = graph.copy(result, persistent('out', result.dtype, result.shape));
  runOnce(device, graph);
  return device.read(out);
}

/** The worst error of any field over that field's largest value. */
export function error(found, expected) {
  const points = expected.length / 3;
  const errors = [0, 1, 2].map((field) => {
    const wanted = expected.subarray(field * points, (field + 1) * points);
    const largest = wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-10);
    return (
      wanted.reduce((most, value, at) => Math.max(most, Math.abs(found[field * points + at] - value)), 0) / largest
    );
  });
  return Math.max(...errors);
}
