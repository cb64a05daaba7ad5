import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { encodeSafetensors, readSafetensors } from '../../../main/formats/safetensors';
import { scratchFolder, slipway } from '../../support/cli';
import { error } from './helpers';

const GOLDEN = resolve('test/data/golden/swe_32x64.safetensors');
const tensor = async (path, name) => (await readSafetensors(path)).tensors.get(name);

describe('slipway simulate', () => {
  it('takes a golden state to the golden result, and keeps frames', async () => {
    const cwd = scratchFolder();
    const args = ['--initial', `${GOLDEN}:random.grid0`, '--steps', '24', '--frames', '5', '--out', 'end.safetensors'];
    const result = await slipway(['simulate', ...args, '--json'], { cwd });
    expect(result.json()).toMatchObject({ state: 'completed', height: 32, width: 64, dt: 150, time: 3600, frames: 6 });
    const out = join(cwd, 'end.safetensors');
    const expected = (await tensor(GOLDEN, 'random.gridN')).data;
    expect(error((await tensor(out, 'state')).data, expected)).toBeLessThan(1e-12);
    expect(error((await tensor(out, 'frames')).data.subarray(-expected.length), expected)).toBeLessThan(1e-6);
    expect([...(await tensor(out, 'times')).data]).toEqual([0, 5, 10, 14, 19, 24].map((step) => 150 * step));
  });

  it('resumes a cancelled run to the very state of an unbroken one', async () => {
    const cwd = scratchFolder();
    const common = ['--workspace', cwd, '--json'];
    const args = [
      'simulate',
      '--case',
      'random',
      '--grid',
      '96x192',
      '--steps',
      '12000',
      '--frames',
      '40',
      '--threads',
      '1',
    ];
    const { id, dir } = (await slipway([...args, '--detach', ...common])).json();
    await expect
      .poll(() => existsSync(join(dir, 'results/frame-00001.safetensors')), { timeout: 60_000, interval: 5 })
      .toBe(true);
    await slipway(['cancel', id, ...common]);
    const [resumed, whole] = await Promise.all([slipway(['resume', id, ...common]), slipway([...args, ...common])]);
    expect(resumed.status, resumed.stderr).toBe(0);
    expect(readFileSync(join(dir, 'stdout.log'), 'utf8')).toMatch(/Resuming at step [1-9]/);
    const [first, second] = [dir, whole.json().dir].map((folder) =>
      readFileSync(join(folder, 'results/state.safetensors')),
    );
    expect(first.equals(second)).toBe(true);
  });

  it.each([
    [['--initial', `${GOLDEN}:random.spec0`], /has shape \[3, 11, 11, 2\]/],
    [['--initial', `${GOLDEN}:random.grid0`, '--grid', '64x128'], /is 32x64, but the grid is 64x128/],
    [['--grid', '128x256', '--dt', '336', '--no-hyperdiffusion'], /336 s is unstable on a 128x256 grid.*Set dt to 150/],
  ])('refuses %j and writes nothing', async (args, message) => {
    const cwd = scratchFolder();
    const { status, stderr } = await slipway(
      ['simulate', ...args, '--steps', '2000', '--frames', '4', '--out', 'end.safetensors'],
      { cwd },
    );
    expect([status, existsSync(join(cwd, 'end.safetensors'))]).toEqual([1, false]);
    expect(stderr).toMatch(message);
  });

  it('stops a flow that runs dry, and writes nothing', async () => {
    const cwd = scratchFolder();
    const { data, ...layout } = await tensor(GOLDEN, 'random.grid0');
    const puddle = data.map((value, at) => (at < 32 * 64 ? 10 : 10 * value));
    writeFileSync(join(cwd, 'puddle.safetensors'), encodeSafetensors([['state', { ...layout, data: puddle }]]));
    const args = ['--initial', 'puddle.safetensors', '--steps', '2000', '--out', 'end.safetensors'];
    const { status, stderr } = await slipway(['simulate', ...args], { cwd });
    expect([status, existsSync(join(cwd, 'end.safetensors'))]).toEqual([1, false]);
    expect(stderr).toMatch(/blew up or ran dry.*Try 75/);
  });
});

describe('slipway partition', () => {
  it('writes a file in the layout of the golden one, which serves as graphs and as owners', async () => {
    const cwd = scratchFolder();
    const args = ['--grid', '16x32', '--level', '2', '--parts', '3', '--method', 'id', '--out', 'graph.safetensors'];
    const { graphs } = (await slipway(['partition', ...args, '--json'], { cwd })).json();
    const edges = await tensor('test/data/golden/partitions.safetensors', 'id3.mesh.edges_per_rank');
    expect(graphs.mesh).toMatchObject({
      edgesPerPart: Array.from(edges.data, Number),
      destinationsPerPart: [54, 54, 54],
    });
    const written = (await readSafetensors(join(cwd, 'graph.safetensors'))).tensors;
    for (const [name, { dtype, shape }] of (await readSafetensors('test/data/golden/graph.safetensors')).tensors) {
      if (!name.endsWith('.ambiguous')) expect(written.get(name), name).toMatchObject({ dtype, shape });
    }
    const again = await slipway(
      ['partition', '--graph', 'graph.safetensors', '--owners', 'graph.safetensors', '--json'],
      { cwd },
    );
    expect(again.json()).toMatchObject({ method: 'file', parts: 3, graphs });
  });

  it('names a bad grid as wrong usage', async () => {
    const { status, stderr } = await slipway(['partition', '--grid', '256', '--parts', '2']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/"256" is not a grid/)]);
  });
});
