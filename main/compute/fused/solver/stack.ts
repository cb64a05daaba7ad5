import type { DType } from '../../dtype';
import type { Graph } from '../../graph';
import { persistent, type Tensor } from '../../tensor';
import { type Covariances, solverInverse } from './inverse';
import { solverBackward, solverFactor, solverForward } from './operations';
import { type Level, packLevels, separatorCount, slotCount } from './level';
import { canJoin } from './operands';

/** `diagonal` (S, N, terms, n, n) and `lower` (S, N, n, n). */
export interface System {
  diagonal: Tensor;
  lower: Tensor;
}

export interface StackOptions {
  systems: number;
  size: number;
  dtype: DType;
  /** Whether the narrow levels at the top become one operation. */
  join: boolean;
  /** The number of the lowest level, in scopes. */
  depth: number;
}

/** Consecutive levels with their factors. If the highest has separators, what lies above is the caller's to solve. */
export class LevelStack {
  readonly factors: Tensor[];
  /** The levels of each operation, as a half-open range. */
  private readonly runs: [number, number][];

  constructor(
    readonly levels: readonly Level[],
    readonly options: StackOptions,
  ) {
    const { systems, size, dtype, join, depth } = options;
    this.factors = levels.map((level, index) =>
      persistent(`factor ${depth + index}`, dtype, [systems, Math.max(1, slotCount(level)), size, size]),
    );
    let alone = 0;
    while (alone < levels.length - 1 && !(join && canJoin(levels.slice(alone), size))) alone++;
    this.runs = Array.from({ length: alone + 1 }, (_, index) => [index, index < alone ? index + 1 : levels.length]);
  }

  /** Gives the Schur complement of the highest level's separators. */
  factor(graph: Graph, system: System): System | undefined {
    const { size } = this.options;
    const systems: (System | undefined)[] = [system];
    this.eachRun(graph, this.runs, (from, to, attributes) => {
      const outputs = this.levels.slice(from, to).flatMap((level, index) => {
        const diagonal = this.reduced(graph, level, [2, size, size], 'diagonal');
        const lower = this.reduced(graph, level, [size, size], 'lower');
        systems.push(diagonal && lower && { diagonal, lower });
        return [this.factors[from + index], diagonal, lower];
      });
      const inputs = [systems[from]?.diagonal, systems[from]?.lower];
      graph.call(solverFactor, { inputs: present(inputs), outputs: present(outputs), attributes });
    });
    return systems.at(-1);
  }

  /**
   * Records the way up, from `rhs` (S, N, terms, n, r). `descend` takes the solution of the `reduced` right-hand
   * side, and records the way down to `solution` (S, N, n, r).
   */
  ascend(graph: Graph, rhs: Tensor, solution: Tensor): { reduced?: Tensor; descend(above?: Tensor): void } {
    const block = solution.shape.slice(2);
    const sides: (Tensor | undefined)[] = [rhs];
    const solutions = [
      solution,
      ...this.levels.slice(0, -1).map((level) => this.reduced(graph, level, block, 'solution')),
    ];
    this.eachRun(graph, this.runs, (from, to, attributes) => {
      const outputs = this.levels.slice(from, to).flatMap((level, index) => {
        sides.push(this.reduced(graph, level, [2, ...block], 'rhs'));
        return [solutions[from + index], sides.at(-1)];
      });
      const inputs = [sides[from], ...this.factors.slice(from, to)];
      graph.call(solverForward, { inputs: present(inputs), outputs: present(outputs), attributes });
    });
    const descend = (above?: Tensor): void =>
      this.eachRun(graph, this.runs.toReversed(), (from, to, attributes) => {
        const outputs = present(solutions.slice(from, to));
        const pairs = outputs.flatMap((own, index) => [own, this.factors[from + index]]);
        graph.call(solverBackward, { inputs: present([...pairs, solutions[to] ?? above]), outputs, attributes });
      });
    return { reduced: sides.at(-1), descend };
  }

  /** Records the inverse on the lowest level's three block diagonals, given that of the separators which are left. */
  invert(graph: Graph, out: Covariances, above?: Covariances): void {
    const { systems, size, dtype } = this.options;
    const runs = this.levels.map((_, index): [number, number] => [index, index + 1]);
    this.eachRun(graph, runs.reverse(), (index, _, attributes) => {
      const shape = [systems, this.levels[index].blocks, size, size];
      const blocks = (name: string): Tensor => graph.temporary(dtype, shape, name);
      const own = index === 0 ? out : { diagonal: blocks('covariance'), lower: blocks('cross-covariance') };
      const known = present([above?.diagonal, above?.lower]).map((tensor) => graph.contiguous(tensor));
      const outputs = present([own.diagonal, own.lower]);
      graph.call(solverInverse, { inputs: [this.factors[index], ...known], outputs, attributes });
      above = own;
    });
  }

  private reduced(graph: Graph, level: Level, block: readonly number[], name: string): Tensor | undefined {
    const separators = separatorCount(level);
    const { systems, dtype } = this.options;
    return separators > 0 ? graph.temporary(dtype, [systems, separators, ...block], name) : undefined;
  }

  private eachRun(
    graph: Graph,
    runs: readonly [number, number][],
    record: (from: number, to: number, attributes: { levels: number[] }) => void,
  ): void {
    for (const [from, to] of runs) {
      const [first, last] = [from, to - 1].map((index) => this.options.depth + index);
      const scope = first === last ? `level ${first}` : `levels ${first}–${last}`;
      graph.scope(scope, () => record(from, to, { levels: packLevels(this.levels.slice(from, to)) }));
    }
  }
}

const present = (tensors: (Tensor | undefined)[]): Tensor[] => tensors.filter((tensor) => tensor !== undefined);
