import type { Graph } from '../../../compute/graph';
import { joinShifted, starts } from '../../../compute/indices';
import { indexTensor, type Tensor } from '../../../compute/tensor';
import { sum } from '../../../support/collections';
import { rankOf, type Worker } from './layout';
import { exchange, type Team } from './links';

/** The rows of partition `from`'s block that partition `to` receives. */
export type Needs = (to: number, from: number) => Int32Array;

export const NO_ROWS = new Int32Array();

/**
 * The indexed all-to-all within each replica. A process holds the blocks of its workers one below the other, and gets
 * their tables likewise. A table starts with the worker's own rows, which therefore never leave the device, and goes on
 * with those of the other partitions in order. In a single process the whole exchange is one gather.
 */
export class Route {
  /** Of all local tables together. */
  readonly rows: number;
  private readonly picks: Tensor;
  private readonly partitions: number[];
  private readonly tableStarts: number[];

  constructor(
    private readonly name: string,
    private readonly team: Team,
    blockRows: readonly number[],
    private readonly needs: Needs,
  ) {
    this.partitions = [...blockRows.keys()];
    const tables = team.local.map(({ partition }) => this.senders(partition).map((from) => needs(partition, from)));
    this.tableStarts = starts(tables.map((lists) => lists.reduce((rows, { length }) => rows + length, 0)));
    this.rows = this.tableStarts[tables.length];
    if (team.links) {
      const own = team.local[0].partition;
      const receivers = [...this.senders(own).slice(1), own];
      this.picks = indexTensor(`${name} rows`, joinShifted(receivers.map((to) => needs(to, own))));
    } else {
      const blocks = starts(team.local.map(({ partition }) => blockRows[partition]));
      const shifts = team.local.flatMap(({ replica, partition }) =>
        this.senders(partition).map((from) => blocks[rankOf(team, { replica, partition: from })]),
      );
      this.picks = indexTensor(`${name} rows`, joinShifted(tables.flat(), shifts));
    }
  }

  /** The row of the result that holds each of a local worker's needs, taken partition by partition. */
  places(local: number): Int32Array {
    const { partition } = this.team.local[local];
    const places: Int32Array[] = [];
    let next = this.tableStarts[local];
    for (const from of this.senders(partition)) places[from] = this.needs(partition, from).map(() => next++);
    return joinShifted(places);
  }

  /** Between processes, what `meanwhile` records runs while the rows travel. */
  apply(graph: Graph, blocks: Tensor, meanwhile?: () => void): Tensor {
    const { links, local } = this.team;
    if (!links) return graph.scope(this.name, () => graph.gather(blocks, this.picks));
    const own = local[0].partition;
    const sendRows = this.counts(local[0], (peer) => this.needs(peer, own));
    const receiveRows = this.counts(local[0], (peer) => this.needs(own, peer));
    const sent = sum(sendRows);
    return graph.scope(this.name, () => {
      // Outgoing, own and incoming rows lie in that order, so that one gather fills the first two.
      const buffer = graph.temporary(blocks.dtype, blocks.shape.with(0, sent + this.rows), 'table');
      graph.gather(blocks, this.picks, buffer.slice(0, 0, this.picks.size));
      const [send, receive] = [buffer.slice(0, 0, sent), buffer.slice(0, this.picks.size)];
      exchange(graph, links, { send, sendRows, receive, receiveRows }, meanwhile);
      return buffer.slice(0, sent);
    });
  }

  private senders(own: number): number[] {
    return [own, ...this.partitions.filter((partition) => partition !== own)];
  }

  private counts({ replica, partition: own }: Worker, rowsOf: (peer: number) => Int32Array): number[] {
    const counts = new Array<number>(this.team.processes).fill(0);
    for (const partition of this.senders(own).slice(1)) {
      counts[rankOf(this.team, { replica, partition })] = rowsOf(partition).length;
    }
    return counts;
  }
}
