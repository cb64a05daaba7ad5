// Planning time for several shapes of program, at the usual size and at ten times that.
// A command plans once, before anything is compiled, so each plan is timed in a process of its own.
import { execFileSync } from 'node:child_process';
import { CaseData } from '../../main/compute/conformance/case';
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
  'Stepped slices that cross': (count) =>
    repeat(count, (graph) => {
      const [line, data] = [tensor(10 * count), new CaseData()];
      const below = (limit: number) => Math.floor(data.next() * limit);
      const piece = (length: number, step = 1 + below(7), start = below(line.size - length * step)) =>
        line.slice(0, start, start + length * step, step);
      return (i) => graph.copy(piece(1 + (i % 200)), piece(1 + (i % 200)));
    }),
  'Random overlapping views': (count) => randomProgram(1, count).graph,
};

function planOnce(name: string, size: number): number {
  const [graph, { info }] = [PROGRAMS[name](size), new ReferenceDevice()];
  return milliseconds(() => planGraph(graph, info));
}

function planAfresh(name: string, size: number): number {
  const command = [process.argv[1], name, `${size}`];
  const once = () => Number(execFileSync(process.execPath, command, { encoding: 'utf8' }));
  return median(Array.from({ length: size > 20_000 ? 1 : 3 }, once));
}

const given = process.argv.slice(2);
if (given[0] in PROGRAMS) {
  process.stdout.write(`${planOnce(given[0], Number(given[1]))}`);
} else {
  const sizes = given.length > 0 ? given.map(Number) : [10_000, 100_000];
  console.log(`| Program | ${sizes.map((size) => `${size.toLocaleString('en-US')} operations`).join(' | ')} |`);
  console.log(`| --- |${' --- |'.repeat(sizes.length)}`);
  for (const name of Object.keys(PROGRAMS)) {
    console.log(`| ${name} | ${sizes.map((size) => formatDuration(planAfresh(name, size))).join(' | ')} |`);
  }
}
