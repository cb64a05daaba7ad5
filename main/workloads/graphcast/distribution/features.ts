import type { Graph } from '../../../compute/graph';
import { sequence, take, joinShifted, starts, inverse } from '../../../compute/indices';
import type { Tensor } from '../../../compute/tensor';
import { indexTensor } from '../../../compute/tensor';
import type { Team } from './links';
import { NO_ROWS, Route } from './route';

/**
 * The rows of a global feature tensor (of nodes or edges), shared out among partitions. A global tensor has one copy
 * for each replica that this process serves, one below the other. Every operation here is differentiable.
 */
export class Features {
  /** Of the global tensor. */
  readonly count: number;
  /** Where each local worker's block starts, and then the number of local rows. */
  readonly starts: number[];
  private selection?: Tensor;

  /** `ids[p]` lists the global rows of partition p's block. */
  constructor(
    private readonly name: string,
    private readonly team: Team,
    readonly ids: readonly Int32Array[],
  ) {
    this.count = ids.reduce((count, { length }) => count + length, 0);
    this.starts = starts(team.local.map(({ partition }) => ids[partition].length));
  }

  get localRows(): number {
    return this.starts[this.team.local.length];
  }

  /** The global row of each local one, counted within its own replica. */
  localIds(): Int32Array {
    return joinShifted(this.team.local.map(({ partition }) => this.ids[partition]));
  }

  /** Each worker's rows of `global`. With a `root`, they are scattered from that partition's copy. */
  inPartition(graph: Graph, global: Tensor, root?: number): Tensor {
    const { team, ids, count } = this;
    if (team.links && root !== undefined) {
      const blockRows = ids.map(() => count);
      const needs = (to: number, from: number): Int32Array => (from === root ? ids[to] : NO_ROWS);
      return new Route(`scatter ${this.name}`, team, blockRows, needs).apply(graph, global);
    }
    this.selection ??= indexTensor(`${this.name} of partitions`, this.stackedIds());
    return graph.gather(global, this.selection);
  }

  /**
   * The global tensor, on every partition or only on `root` (the others get no rows). Each owner's gradient is the sum
   * over the processes that received its rows.
   */
  global(graph: Graph, local: Tensor, root?: number): Tensor {
    const { team, ids } = this;
    if (!team.links) return graph.gather(local, indexTensor(`${this.name} order`, inverse(this.stackedIds())));
    const blockRows = ids.map(({ length }) => length);
    const everything = blockRows.map(sequence);
    const needs = (to: number, from: number): Int32Array => (to === (root ?? to) ? everything[from] : NO_ROWS);
    const route = new Route(`gather ${this.name}`, team, blockRows, needs);
    const order = route.rows === 0 ? NO_ROWS : take(route.places(0), inverse(joinShifted(ids)));
    return graph.gather(route.apply(graph, local), indexTensor(`${this.name} order`, order));
  }

  private stackedIds(): Int32Array {
    const { local } = this.team;
    return joinShifted(
      local.map(({ partition }) => this.ids[partition]),
      local.map(({ replica }) => (replica - local[0].replica) * this.count),
    );
  }
}
