import { expect, it } from 'vitest';
import { buildGraphs } from '../../../../main/workloads/partition/build-graphs';
import { chord } from '../../../../main/workloads/partition/graphs';
import { assignOwners } from '../../../../main/workloads/partition/owners';
import { drawPartition, voronoiCells } from '../../../../main/workloads/partition/picture';
import { summarise } from '../../../../main/workloads/partition/summary';

const graphs = buildGraphs({ height: 13, width: 20, level: 2 });

it.each(['mesh', 'grid'] as const)('gives each pixel its nearest %s node', (kind) => {
  const cells = voronoiCells(graphs, kind);
  const { count, xyz } = graphs.nodes[kind];
  for (let pixel = 0; pixel < cells.length; pixel += 1009) {
    const [colatitude, east] = [Math.floor(pixel / 1440), pixel % 1440].map((at) => ((at + 0.5) * Math.PI) / 720);
    const point = [
      -Math.sin(colatitude) * Math.cos(east),
      -Math.sin(colatitude) * Math.sin(east),
      Math.cos(colatitude),
    ];
    const nearest = Math.min(...Array.from({ length: count }, (_, node) => chord(point, 0, xyz, node)));
    expect(chord(point, 0, xyz, cells[pixel])).toBeCloseTo(nearest, 4);
  }
});

it('marks the very halo and cut edges that the summary counts', () => {
  const owners = assignOwners(graphs, 5, 'balanced');
  const { traffic, cutEdges } = summarise(graphs, owners).mesh;
  const everyNode = Int32Array.from(owners.mesh.keys());
  expect(drawPartition(graphs, owners, 'mesh', everyNode).arcs.length / 6).toBe(cutEdges / 2);
  const { cells } = drawPartition(graphs, owners, 'mesh', everyNode, 3);
  const received = traffic.map((_, sender) => cells.filter((cell) => cell === 2 * sender + 1).length);
  expect(received).toEqual(traffic.map((row) => row[3]));
});
