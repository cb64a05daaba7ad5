import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countBy } from '../../../../main/compute/indices';
import { readSafetensors } from '../../../../main/formats/safetensors';
import { buildGraphs } from '../../../../main/workloads/partition/build-graphs';
import { readGraphs } from '../../../../main/workloads/partition/graph-file';
import { chord } from '../../../../main/workloads/partition/graphs';

const GOLDEN = 'test/data/golden/graph.safetensors';
const golden = await readGraphs(GOLDEN);
const built = buildGraphs({ height: 16, width: 32, level: 2 });

const worst = (a, b) => a.reduce((most, value, at) => Math.max(most, Math.abs(value - b[at])), 0);
const featuresByEnds = ({ src, dst, features }) =>
  new Map(Array.from(src, (source, edge) => [`${source}>${dst[edge]}`, features.slice(4 * edge, 4 * edge + 4)]));

describe('against PhysicsNeMo', () => {
  it('has its nodes, faces and mesh edges', () => {
    expect([golden.height, golden.width]).toEqual([16, 32]);
    expect(worst(built.nodes.mesh.xyz, golden.nodes.mesh.xyz)).toBeLessThan(1e-6);
    expect(worst(built.nodes.grid.xyz, golden.nodes.grid.xyz)).toBeLessThan(1e-6);
    expect(worst(built.nodes.mesh.latLon, golden.nodes.mesh.latLon)).toBeLessThan(1e-4);
    expect(worst(built.nodes.grid.latLon, golden.nodes.grid.latLon)).toBeLessThan(1e-4);
    expect(built.faces).toEqual(golden.faces);
    expect(built.edges.mesh.src).toEqual(golden.edges.mesh.src);
    expect(built.edges.mesh.dst).toEqual(golden.edges.mesh.dst);
    expect(worst(built.edges.mesh.features, golden.edges.mesh.features)).toBeLessThan(1e-5);
  });

  it('has its grid-to-mesh edges and their features', () => {
    const [ours, theirs] = [featuresByEnds(built.edges.g2m), featuresByEnds(golden.edges.g2m)];
    expect(built.radius).toBeCloseTo(golden.radius, 6);
    expect([...ours.keys()].sort()).toEqual([...theirs.keys()].sort());
    for (const [ends, features] of ours) expect(worst(features, theirs.get(ends))).toBeLessThan(1e-5);
  });

  it('has its mesh-to-grid features wherever the nearest centroid is the containing face', async () => {
    const ambiguous = (await readSafetensors(GOLDEN)).tensors.get('m2g.ambiguous').data;
    const theirs = featuresByEnds(golden.edges.m2g);
    const shared = [...featuresByEnds(built.edges.m2g)].filter(([ends]) => theirs.has(ends));
    // The nearest centroid is the wrong face for about one point in twenty, and may be a coarse face at the poles.
    expect(shared.length / theirs.size).toBeGreaterThan(0.95);
    for (const [ends, features] of shared) {
      const node = Number(ends.split('>')[1]);
      if (ambiguous[node]) continue;
      // PhysicsNeMo turns the poles' frames by 180°, and its longest edge, the unit, is another one.
      const turn = node < 32 || node >= 480 ? -1 : 1;
      const [up, east, north, length] = theirs.get(ends);
      const expected = [up, turn * east, turn * north, length].map((value) => (value * features[3]) / length);
      expect(worst(features, expected)).toBeLessThan(1e-5);
    }
  });
});

it('has the published sizes at 256x512 and level 6', () => {
  const { nodes, edges, radius } = buildGraphs({ height: 256, width: 512, level: 6 });
  expect(nodes.mesh.count).toBe(40_962);
  expect(Object.values(edges).map(({ src }) => src.length)).toEqual([205_302, 327_660, 393_216]);
  expect(radius).toBeCloseTo(0.01240386, 7);
  expect(Math.max(...countBy(edges.g2m.dst, nodes.mesh.count))).toBe(687);
});

it('finds the containing face, and the same neighbours as an exhaustive search', () => {
  const sizes = fc.record({
    height: fc.integer({ min: 2, max: 24 }),
    width: fc.integer({ min: 2, max: 33 }),
    level: fc.nat(3),
  });
  const check = (size) => {
    const { nodes, edges, radius } = buildGraphs(size);
    const near = [];
    let outside = 0;
    for (let node = 0; node < nodes.grid.count; node++) {
      for (let other = 0; other < nodes.mesh.count; other++) {
        if (chord(nodes.grid.xyz, node, nodes.mesh.xyz, other) <= radius) near.push(`${node}>${other}`);
      }
      const [x, y, z] = nodes.grid.xyz.subarray(3 * node);
      for (let side = 0; side < 3; side++) {
        const [a, b] = [side, (side + 1) % 3].map((at) => nodes.mesh.xyz.subarray(3 * edges.m2g.src[3 * node + at]));
        const left =
          x * (a[1] * b[2] - a[2] * b[1]) + y * (a[2] * b[0] - a[0] * b[2]) + z * (a[0] * b[1] - a[1] * b[0]);
        outside = Math.max(outside, -left);
      }
    }
    expect(outside).toBeLessThan(1e-6);
    expect([...featuresByEnds(edges.g2m).keys()].sort()).toEqual(near.sort());
  };
  fc.assert(fc.property(sizes, check), { seed: 5, numRuns: 25 });
});

it('gives mesh nodes smooth features', () => {
  for (let node = 0; node < built.nodes.mesh.count; node++) {
    const [x, y] = built.nodes.mesh.xyz.subarray(3 * node);
    const ring = Math.hypot(x, y);
    expect(worst(built.meshFeatures.subarray(3 * node, 3 * node + 3), [ring, y / ring, x / ring])).toBeLessThan(1e-6);
  }
});

it('refuses sizes past its limits', () => {
  expect(() => buildGraphs({ height: 16, width: 32, level: 12 })).toThrow(/level 12.*0 to 9/);
  expect(() => buildGraphs({ height: 1e5, width: 2e5, level: 2 })).toThrow(/100000x200000/);
});
