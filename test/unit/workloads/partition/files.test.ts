import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { readSafetensors } from '../../../../main/formats/safetensors';
import { UserError } from '../../../../main/support/errors';
import { buildGraphs } from '../../../../main/workloads/partition/build-graphs';
import { decodeGraphs, readGraphs, writeGraphs } from '../../../../main/workloads/partition/graph-file';
import { parseOwnerText, readOwners } from '../../../../main/workloads/partition/owner-file';
import { assignOwners } from '../../../../main/workloads/partition/owners';

const folder = mkdtempSync(join(tmpdir(), 'slipway-owners-'));
afterAll(() => rmSync(folder, { recursive: true }));
const graphs = buildGraphs({ height: 9, width: 14, level: 1 });
const owners = assignOwners(graphs, 3, 'balanced');
const saved = join(folder, 'graph.safetensors');
await writeGraphs(saved, graphs, owners);

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

describe('graph files', () => {
  it('give back the graphs and the owners', async () => {
    expect(await readGraphs(saved)).toEqual(graphs);
    expect(await readOwners(saved, graphs)).toEqual(owners);
  });

  it.each([
    ['m2g.src', 42, /entry 5 of "m2g.src" is 42.*0 to 41/],
    ['g2m.dst', -1, /entry 5 of "g2m.dst" is -1/],
    ['mesh.edge_features', NaN, /row 1 of "mesh.edge_features" has NaN/],
    ['mesh.vertices', 6371, /row 1 of "mesh.vertices" has length/],
  ])('refuse a bad value in %s', async (name, value, message) => {
    const contents = await readSafetensors(saved);
    contents.tensors.get(name).data[5] = value;
    expect(() => decodeGraphs(contents, 'g')).toThrow(message);
  });

  it('refuse lists of unequal length', async () => {
    const contents = await readSafetensors(saved);
    contents.tensors.set('mesh.dst', contents.tensors.get('m2g.src'));
    expect(() => decodeGraphs(contents, 'g')).toThrow(/"mesh.dst" has shape \[378\]. It must be \[300\]/);
  });
});

describe('owner files', () => {
  it.each([
    ['metis.part.3', `${owners.mesh.join('\n')}\n`],
    ['windows.txt', `\uFEFF# mesh\r\n${owners.mesh.join(' \r\n')}\r\n\r\n# grid\r\n${owners.grid.join(', ')}`],
    ['numpy.txt', Array.from(owners.mesh, (owner) => owner.toExponential(18)).join('\n')],
    ['lists.JSON', JSON.stringify({ mesh: [...owners.mesh], grid: [...owners.grid] })],
  ])('read %s', async (name, text) => {
    expect(await readOwners(file(name, text), graphs, 3)).toEqual(owners);
  });

  it.each([
    ['0 1 2', /holds 3 owners.*42 mesh nodes/],
    [Buffer.from('0 1 2', 'utf16le'), /is UTF-16 or binary/],
    [`0\n\nrank`, /:3: "rank" is not a part number/],
    [owners.mesh.map((owner) => owner + 1).join(), /leaves part 0 of 4 no mesh node. Number the parts from 0/],
    [`1.5,${owners.mesh.slice(1).join()}`, /owner of mesh node 0 is 1.5/],
    [owners.mesh.map((owner) => owner % 2).join(), /describes 2 parts, but 3 were asked for/],
  ])('name the fault in case %#', async (text, message) => {
    await expect(readOwners(file('bad.txt', text), graphs, 3)).rejects.toThrow(message);
  });

  it('answer any text with numbers or a diagnostic', () => {
    const check = (text) => {
      try {
        return !parseOwnerText(text, 'owners').some(Number.isNaN);
      } catch (error) {
        return error instanceof UserError;
      }
    };
    fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...'01 9\n\r,;#-e."x\0') }), check), { seed: 1 });
  });
});
