import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { take, takeRows } from '../../../../main/compute/indices';
import { readSafetensors } from '../../../../main/formats/safetensors';
import { buildGraphs } from '../../../../main/workloads/partition/build-graphs';
import { readGraphs } from '../../../../main/workloads/partition/graph-file';
import { ENDS, GRAPH_NAMES } from '../../../../main/workloads/partition/graphs';
import { assignOwners } from '../../../../main/workloads/partition/owners';
import { imbalance, summarise } from '../../../../main/workloads/partition/summary';
import { partitionGraphs } from '../../../../main/workloads/partition/tables';

const golden = await readGraphs('test/data/golden/graph.safetensors');
const { tensors } = await readSafetensors('test/data/golden/partitions.safetensors');

it.each([
  ['id', 2],
  ['id', 3],
  ['latlon', 2],
  ['latlon', 4],
  ['latlon', 8],
] as const)("has PhysicsNeMo's tables for %s with %i parts", (method, count) => {
  const owners = assignOwners(golden, count, method);
  const parts = partitionGraphs(golden, owners, 'id');
  const summary = summarise(golden, owners);
  for (const name of GRAPH_NAMES) {
    const expected = (field) => Array.from(tensors.get(`${method}${count}.${name}.${field}`).data, Number);
    const sends = parts.flatMap((_, sender) => parts.map((part) => [...part.graphs[name].needs[sender]]));
    expect([...owners[ENDS[name].from]]).toEqual(expected('src_owner'));
    expect([...owners[ENDS[name].to]]).toEqual(expected('dst_owner'));
    expect(sends.map((rows) => rows.length)).toEqual(expected('sizes'));
    expect(sends.flat()).toEqual(expected('send_rows'));
    expect(parts.map((part) => part.graphs[name].edges.length)).toEqual(expected('edges_per_rank'));
    expect(summary[name].edgesPerPart).toEqual(expected('edges_per_rank'));
    expect(summary[name].traffic.flat()).toEqual(expected('sizes').map((rows, at) => (at % (count + 1) ? rows : 0)));
  }
});

it('holds every edge once, sorted by destination, between the right nodes, for any number of parts', () => {
  const check = (height, level, wanted) => {
    const graphs = buildGraphs({ height, width: 2 * height, level });
    const count = Math.min(wanted, graphs.nodes.grid.count, graphs.nodes.mesh.count);
    const parts = partitionGraphs(graphs, assignOwners(graphs, count, 'balanced'));
    expect(parts.every(({ nodes }) => nodes.grid.length > 0 && nodes.mesh.length > 0)).toBe(true);
    for (const name of GRAPH_NAMES) {
      const whole = graphs.edges[name];
      expect(parts.flatMap((part) => [...part.graphs[name].edges]).sort((a, b) => a - b)).toEqual([
        ...whole.src.keys(),
      ]);
      for (const part of parts) {
        const { edges, src, dst, needs, features } = part.graphs[name];
        const table = Int32Array.from(
          needs.flatMap((rows, owner) => [...take(parts[owner].nodes[ENDS[name].from], rows)]),
        );
        expect(new Set(table).size).toBe(table.length);
        expect(take(table, src).join()).toBe(take(whole.src, edges).join());
        expect(take(part.nodes[ENDS[name].to], dst).join()).toBe(take(whole.dst, edges).join());
        expect(dst.every((row, edge) => edge === 0 || dst[edge - 1] <= row)).toBe(true);
        expect(features.join()).toBe(takeRows(whole.features, 4, edges).join());
      }
    }
  };
  const inputs = [fc.integer({ min: 2, max: 14 }), fc.nat(2), fc.integer({ min: 1, max: 45 })] as const;
  fc.assert(fc.property(...inputs, check), { seed: 3, numRuns: 25 });
});

describe('at 256x512 and level 6', () => {
  const full = buildGraphs({ height: 256, width: 512, level: 6 });

  it.each(Array.from({ length: 15 }, (_, at) => at + 2))(
    'balances %i parts to within two percent in mesh edges and ten in grid nodes',
    (count) => {
      const { mesh, m2g } = summarise(full, assignOwners(full, count, 'balanced'));
      expect(mesh.imbalance).toBeLessThan(1.02);
      expect(imbalance(m2g.destinationsPerPart)).toBeLessThan(1.1);
    },
  );

  it('keeps the grid even and the halo small over 8 parts', () => {
    const { mesh, m2g } = summarise(full, assignOwners(full, 8, 'balanced'));
    expect(imbalance(m2g.destinationsPerPart)).toBeLessThan(1.15);
    expect(mesh.halo).toBeLessThanOrEqual(3600);
    expect(summarise(full, assignOwners(full, 8, 'latlon')).mesh.imbalance).toBeCloseTo(1.41, 2);
  });

  it('puts most neighbours within 256 rows of each other', () => {
    const [{ graphs }] = partitionGraphs(full, assignOwners(full, 1, 'balanced'));
    const { src, dst } = graphs.mesh;
    expect(src.filter((row, edge) => Math.abs(row - dst[edge]) < 256).length / src.length).toBeGreaterThan(0.85);
  });
});

it('says why a partition is impossible', () => {
  expect(() => assignOwners(golden, 200, 'balanced')).toThrow(/200 parts. Choose 1 to 162/);
  expect(() => assignOwners(golden, 100, 'id')).toThrow(/leaves part 81 of 100 no mesh node.*balanced/);
});
