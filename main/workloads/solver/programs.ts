import type { DType } from '../../compute/dtype';
import type { Covariances } from '../../compute/fused/solver/inverse';
import { sumTerms } from '../../compute/fused/solver/operands';
import { solverProduct } from '../../compute/fused/solver/product';
import { LevelStack, type System } from '../../compute/fused/solver/stack';
import { Graph } from '../../compute/graph';
import { persistent, type Tensor } from '../../compute/tensor';
import { type Hierarchy, keptCount, type Share } from './hierarchy';
import type { BlockRange, BlockShape } from './matrix';
import type { Ranks } from './ranks';

/** A share that this process holds. */
export interface Part extends Share {
  label: string;
  system: System;
  stack: LevelStack;
  /** Where its kept blocks start in the top system. */
  offset: number;
}

/** A graph, and its tensor for each part. */
export interface Recorded {
  graph: Graph;
  inputs: Tensor[];
  outputs: Tensor[];
}

/** The solver's graphs: each part is reduced on its own, and every process then solves the small top system. */
export class SolverGraphs {
  readonly parts: Part[] = [];
  readonly top?: LevelStack;
  private readonly vectorsByWidth = new Map<number, Omit<Recorded, 'graph'>>();

  constructor(
    private readonly shape: BlockShape,
    hierarchy: Hierarchy,
    private readonly dtype: DType,
    private readonly ranks: Ranks,
    join: boolean,
  ) {
    const options = { systems: shape.systems, size: shape.size, dtype, join };
    const { size } = shape;
    let offset = 0;
    for (const [index, share] of hierarchy.shares.entries()) {
      if (ranks.size === 1 || index === ranks.rank) {
        const diagonal = this.perBlock(share, 'diagonal', [1, size, size]);
        const system = { diagonal, lower: this.perBlock(share, 'lower', [size, size]) };
        const stack = new LevelStack(share.levels, { ...options, depth: 1 });
        this.parts.push({ ...share, label: `partition ${index}`, system, stack, offset });
      }
      offset += keptCount(share);
    }
    const depth = 1 + Math.max(...hierarchy.shares.map(({ levels }) => levels.length));
    if (hierarchy.top.length > 0) this.top = new LevelStack(hierarchy.top, { ...options, depth });
  }

  factor(): Graph {
    const graph = new Graph('float64');
    const reduced = this.eachPart(graph, ({ stack, system }) => stack.factor(graph, system));
    this.top?.factor(graph, {
      diagonal: this.gather(
        graph,
        reduced.map((system) => system?.diagonal),
      ),
      lower: this.gather(
        graph,
        reduced.map((system) => system?.lower.unsqueeze(2)),
      ).select(2, 0),
    });
    return graph;
  }

  solve(columns: number): Recorded {
    const graph = new Graph('float64');
    const block = [this.shape.size, columns];
    const { inputs, outputs } = this.vectors(columns);
    const ascents = this.eachPart(graph, ({ stack }, index) => stack.ascend(graph, inputs[index], outputs[index]));
    const solution = this.topTensor(graph, block);
    if (solution)
      this.top
        ?.ascend(
          graph,
          this.gather(
            graph,
            ascents.map(({ reduced }) => reduced),
          ),
          solution,
        )
        .descend();
    this.eachPart(graph, (part, index) => ascents[index].descend(solution && graph.contiguous(keptOf(part, solution))));
    return { graph, inputs, outputs };
  }

  inverse(): Recorded {
    const graph = new Graph('float64');
    const block = [this.shape.size, this.shape.size];
    const outputs = this.parts.map((part) => this.perBlock(part, 'marginals', block));
    const [diagonal, lower] = [this.topTensor(graph, block), this.topTensor(graph, block)];
    if (diagonal) this.top?.invert(graph, { diagonal, lower });
    this.eachPart(graph, (part, index) => {
      const above: Covariances | undefined = diagonal &&
        lower && { diagonal: keptOf(part, diagonal), lower: keptOf(part, lower) };
      part.stack.invert(graph, { diagonal: outputs[index] }, above);
    });
    return { graph, inputs: [], outputs };
  }

  /**
   * A x, or |A| x, in the tensors of a solve. `next` is the block of x that follows this process's last part, and
   * `spill` the product's term there.
   */
  product(columns: number, absolute: boolean): Recorded & Record<'next' | 'spill', Tensor> {
    const graph = new Graph('float64');
    const { inputs, outputs } = this.vectors(columns);
    const block = [this.shape.systems, 1, this.shape.size, columns];
    const [next, spill] = ['next', 'spill'].map((name) => persistent(name, this.dtype, block));
    let earlier: Tensor | undefined;
    this.parts.forEach(({ system }, index) => {
      const following = inputs
        .at(index + 1)
        ?.slice(1, 0, 1)
        .select(2, 0);
      const term = following ? graph.temporary(this.dtype, block, 'spill') : spill;
      const x = [inputs[index].select(2, 0), following ? graph.contiguous(following) : next];
      graph.call(solverProduct, {
        inputs: [system.diagonal.select(2, 0), system.lower, ...x],
        outputs: [outputs[index], term],
        attributes: { absolute },
      });
      const first = outputs[index].slice(1, 0, 1);
      if (earlier) graph.add(first, earlier, first);
      earlier = term;
    });
    return { graph, inputs, outputs, next, spill };
  }

  private vectors(columns: number): Omit<Recorded, 'graph'> {
    const block = [this.shape.size, columns];
    const vectors = this.vectorsByWidth.get(columns) ?? {
      inputs: this.parts.map((part) => this.perBlock(part, 'rhs', [1, ...block])),
      outputs: this.parts.map((part) => this.perBlock(part, 'solution', block)),
    };
    this.vectorsByWidth.set(columns, vectors);
    return vectors;
  }

  private perBlock({ start, end }: BlockRange, name: string, block: number[]): Tensor {
    return persistent(name, this.dtype, [this.shape.systems, end - start, ...block]);
  }

  private topTensor(graph: Graph, block: readonly number[]): Tensor | undefined {
    return this.top && graph.temporary(this.dtype, [this.shape.systems, this.top.levels[0].blocks, ...block], 'top');
  }

  private eachPart<Result>(graph: Graph, record: (part: Part, index: number) => Result): Result[] {
    return this.parts.map((part, index) =>
      this.top ? graph.scope(part.label, () => record(part, index)) : record(part, index),
    );
  }

  /** Lays the kept blocks of all parts end to end, with their terms summed. */
  private gather(graph: Graph, kept: (Tensor | undefined)[]): Tensor {
    return graph.scope('exchange', () => {
      const whole = this.topTensor(graph, [1, ...(kept[0]?.shape.slice(3) ?? [])]);
      if (!whole) throw new Error('Only a partitioned system is gathered.');
      if (this.ranks.size > 1) graph.fill(whole, 0);
      kept.forEach((terms, index) => terms && sumTerms(graph, terms, keptOf(this.parts[index], whole).select(2, 0)));
      this.ranks.sum(graph, whole);
      return whole;
    });
  }
}

const keptOf = (part: Part, top: Tensor): Tensor => top.slice(1, part.offset, part.offset + keptCount(part));
