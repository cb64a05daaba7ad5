import { z } from 'zod';
import { UserError } from '../support/errors';
import { writeGraphs } from '../workloads/partition/graph-file';
import { ENDS, GRAPH_NAMES } from '../workloads/partition/graphs';
import { METHODS, type Method } from '../workloads/partition/methods';
import { drawPartition } from '../workloads/partition/picture';
import { type PartitionSummary, summarise } from '../workloads/partition/summary';
import { operation } from './operation';
import { loadGraphs, source } from './partitions/source';

export type { GraphName } from '../workloads/partition/graphs';
export type { Method } from '../workloads/partition/methods';
export type { PartitionPicture } from '../workloads/partition/picture';
export type { GraphSummary, PartitionSummary } from '../workloads/partition/summary';
export type { PartitionSource } from './partitions/source';

export interface PartitionReport {
  height: number;
  width: number;
  gridNodes: number;
  meshNodes: number;
  parts: number;
  method: Method | 'file';
  graphs: PartitionSummary;
}

/** A method's result, or why it cannot make this many parts. */
export interface MethodOutcome {
  method: Method;
  graphs?: PartitionSummary;
  problem?: string;
}

/** Builds and partitions the three graphs. `out` receives them, with their owners. */
export const build = operation(
  source.extend({ out: z.string().optional() }),
  async (input): Promise<PartitionReport> => {
    if (input.out !== undefined && [input.graph, input.owners].includes(input.out)) {
      throw new UserError(`${input.out} is an input, and the output would replace it. Choose another name.`);
    }
    const loaded = await loadGraphs(input);
    const { graphs } = loaded;
    const owners = await loaded.owners(input);
    if (input.out !== undefined) await writeGraphs(input.out, graphs, owners);
    return {
      height: graphs.height,
      width: graphs.width,
      gridNodes: graphs.nodes.grid.count,
      meshNodes: graphs.nodes.mesh.count,
      parts: owners.parts,
      method: input.owners === undefined ? (input.method ?? METHODS[0]) : 'file',
      graphs: summarise(graphs, owners),
    };
  },
);

/** Every built-in method, on the same graphs and with as many parts. */
export const compare = operation(source, async (input): Promise<MethodOutcome[]> => {
  const loaded = await loadGraphs(input);
  const parts = input.owners === undefined ? input.parts : (await loaded.owners(input)).parts;
  const outcomes = METHODS.map(async (method) => {
    try {
      return { method, graphs: summarise(loaded.graphs, await loaded.owners({ parts, method })) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { method, problem: error.message };
    }
  });
  return Promise.all(outcomes);
});

/** Owners, halos and cut edges of one graph, ready to draw; with `focus`, those that one part receives. */
export const picture = operation(
  source.extend({ show: z.enum(GRAPH_NAMES), focus: z.int().nonnegative().optional() }),
  async (input) => {
    const loaded = await loadGraphs(input);
    const owners = await loaded.owners(input);
    return drawPartition(loaded.graphs, owners, input.show, loaded.nearest(ENDS[input.show].from), input.focus);
  },
);
