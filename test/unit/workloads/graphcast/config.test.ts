import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../../../main/support/errors';
import { applyOverride, asOverrides, gridOf, parseConfig } from '../../../../main/workloads/graphcast/config';
import { chooseLayout } from '../../../../main/workloads/graphcast/distribution/layout';
import { learningRate, stepsPerEpoch } from '../../../../main/workloads/graphcast/schedule';

const HYDRA_STYLE = `hydra:
  run:
    dir: \${output_dir}/\${now:%Y-%m-%d}
output_dir: ./outputs
save_checkpoint: False
checkpoint_dir: null
lr: 1e-3
data:
  multimesh_level: 4   # the older name
  dummy_data: True
model:
  use_lat_lon_partitioning: True
  loss_fn: "l2sphere"
`;
const defaults = parseConfig('{}', 'empty.yaml');

describe('configuration', () => {
  it("has the example's defaults", () => {
    expect(defaults).toMatchObject({ seed: 1234, lr: 1e-4, data: { mesh_level: 6 }, model: { hidden_dim: 128 } });
    expect(gridOf(defaults)).toEqual({ height: 256, width: 512 });
    expect(defaults.model.use_lat_lon_partitioning).toBeUndefined();
  });

  it('reads a Hydra file, with any line ends', () => {
    const config = parseConfig(HYDRA_STYLE, 'config.yaml');
    expect(config).toMatchObject({
      lr: 0.001,
      data: { mesh_level: 4, dummy_data: true },
      model: { loss_fn: 'l2sphere' },
    });
    expect(parseConfig(HYDRA_STYLE.replaceAll('\n', ' \r\n'), 'config.yaml')).toEqual(config);
    expect(asOverrides(config).reduce(applyOverride, defaults)).toEqual(config);
  });

  it.each([
    ['data:\n  num_epoch: 3', /config.yaml:2: Unknown key data.num_epoch. Did you mean "num_epochs"/],
    ['# cut off here', /no settings/],
    ['model: {processor_layers: 2}', /processor_layers is 2/],
    ['data: {mesh_level: 3, multimesh_level: 4}', /disagree/],
  ])('names the fault in %j', (text, message) => expect(() => parseConfig(text, 'config.yaml')).toThrow(message));

  it('applies overrides', () => {
    const overrides = ['+lr_milestones=[1,3]', 'data.multimesh_level=2', 'hydra.job.chdir=false', 'gamma = 0.5'];
    const config = overrides.reduce(applyOverride, defaults);
    expect(config.data.mesh_level).toBe(2);
    expect([0, 1, 2, 3].map((epoch) => learningRate(config, epoch))).toEqual([1e-4, 5e-5, 5e-5, 2.5e-5]);
    expect(stepsPerEpoch(config, 3)).toBe(170);
    expect(() => applyOverride(defaults, 'hidden_dim=64')).toThrow(/Did you mean "model.hidden_dim"/);
    expect(() => applyOverride(defaults, 'lr=fast')).toThrow(/lr is "fast"/);
  });

  it('either accepts or explains any override', () => {
    const key = fc.oneof(fc.constantFrom('lr', 'data', 'data.dt', 'lr_milestones', '__proto__.x'), fc.string());
    const property = fc.property(key, fc.oneof(fc.string(), fc.json()), (name, value) => {
      try {
        expect(applyOverride(defaults, `${name}=${value}`).seed).toBe(1234);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('layout', () => {
  const layout = (request) => chooseLayout({ rank: 0, processes: 1, partitionSize: -1, ...request });

  it.each([
    [{}, 1, 1],
    [{ partitions: 4 }, 4, 1],
    [{ partitionSize: 2 }, 2, 1],
    [{ partitions: 4, partitionSize: 2 }, 2, 2],
    [{ partitions: 3, replicas: 2 }, 3, 2],
    [{ processes: 6 }, 6, 1],
    [{ processes: 6, partitionSize: 2 }, 2, 3],
    [{ processes: 6, replicas: 2 }, 3, 2],
  ])('%j gives %i partitions × %i replicas', (request, partitions, replicas) =>
    expect(layout(request)).toMatchObject({ partitions, replicas }),
  );

  it("gives a replica's partitions consecutive ranks", () => {
    expect(layout({ processes: 6, partitionSize: 3, rank: 4 }).local).toEqual([{ replica: 1, partition: 1 }]);
  });

  it.each([
    { processes: 4, partitionSize: 3 },
    { processes: 2, partitions: 4 },
    { processes: 4, replicas: 3 },
  ])('refuses %j', (request) => expect(() => layout(request)).toThrow(/cannot be divided/));
});
