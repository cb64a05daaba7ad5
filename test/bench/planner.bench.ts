// Planning time for several shapes of program, at the usual size and at ten times that.
import { Graph } from '../../main/compute/graph';
import { median, milliseconds } from '../../main/compute/milliseconds';
import { planGraph } from '../../main/compute/planner/planner';
import { ReferenceDevice } from '../../main/compute/reference/device';
import { persistent, type Tensor } from '../../main/compute/tensor';
import { formatDuration } from '../../main/support/units';
import { randomProgram } from '../support/random-programs';

const repeat = (count: number, prepare: (graph: Graph) => (index: number) => unknown) => {
  const graph = new Graph();
  const record = prepare(graph);
  for (let index = 0; index < count; index++) record(index);
  return graph;
};
const tensor = (...shape: number[]) => persistent('x', 'float32', shape);
const slices = (count: number, base: Tensor, view: (base: Tensor, index: number) => Tensor) =>
  repeat(count, (graph) => (index) => graph.fill(view(base, index), 1));

const PROGRAMS: Record<string, (count: number) => Graph> = {
  'Forward and backward chain': (count) =>
    repeat(count, (graph) => {
      const kept = [tensor(64)];
      let x = kept[0];
      return (i) => (i < count / 2 ? kept.push((x = graph.mul(x, 2))) : (x = graph.mul(x, kept.pop()!)));
    }),
  'Rows of one matrix': (count) => slices(count, tensor(count, 64), (base, i) => base.select(0, i)),
  'Columns of one matrix': (count) => slices(count, tensor(64, count), (base, i) => base.select(1, i)),
  'Tiles of one matrix': (count) =>
    slices(count, tensor(count / 10, 1000), (base, i) =>
      base
        .reshape([-1, 10, 100, 10])
        .select(0, Math.floor(i / 100))
        .select(1, i % 100),
    ),
  'Slices along a middle dimension': (count) => slices(count, tensor(4, count, 4), (base, i) => base.select(1, i)),
  'Slices along the last of three dimensions': (count) =>
    slices(count, tensor(4, 4, count), (base, i) => base.select(2, i)),
  'Rows written, then all read, by turns': (count) =>
    repeat(count, (graph) => {
      const [matrix, total] = [tensor(count, 4), tensor()];
      return (i) => (i % 2 ? graph.sum(matrix, undefined, total) : graph.fill(matrix.select(0, i), 1));
    }),
  'Rows written, then columns read': (count) =>
    repeat(count, (graph) => {
      const matrix = tensor(count / 2, count / 2);
      return (i) => (i < count / 2 ? graph.fill(matrix.select(0, i), 1) : graph.sum(matrix.select(1, i - count / 2)));
    }),
  'Even elements read, odd ones written': (count) =>
    repeat(count, (graph) => {
      const line = tensor(1 << 20);
      return () => graph.copy(line.slice(0, 0, undefined, 2), line.slice(0, 1, undefined, 2));
    }),
  'Random overlapping views': (count) => randomProgram(1, count).graph,
};

const { info } = new ReferenceDevice();
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
console.log(`| Program | ${sizes.map((size) => `${size.toLocaleString('en-US')} operations`).join(' | ')} |`);
console.log(`| --- |${' --- |'.repeat(sizes.length)}`);
for (const [name, build] of Object.entries(PROGRAMS)) {
  const times = sizes
    .map(build)
    .map((graph) =>
      median(
        Array.from({ length: graph.nodes.length > 20_000 ? 1 : 5 }, () => milliseconds(() => planGraph(graph, info))),
      ),
    );
  console.log(`| ${name} | ${times.map(formatDuration).join(' | ')} |`);
}
