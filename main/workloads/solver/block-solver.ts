import { type Device, type Program, runOnce } from '../../compute/device';
import { BYTES } from '../../compute/dtype';
import { hasInverseKernel } from '../../compute/fused/solver/inverse';
import type { Tensor } from '../../compute/tensor';
import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import { Holding } from './copying';
import { costModel, hasKernels } from './cost';
import { type Hierarchy, keptCount, planHierarchy, stepCount } from './hierarchy';
import { type BlockMatrix, type BlockRange, type BlockShape, chunksOf, lengthOf, type Product } from './matrix';
import { plannedBytes, requireRoom } from './memory';
import { addPivots, lowestBlock, noPivots, type Pivots } from './pivots';
import { type Recorded, SolverGraphs } from './programs';
import { ALONE, ownShare, type Ranks, totals } from './ranks';
import type { HierarchySetting } from './settings';
import { averageTriangles } from './symmetry';

/** Each step of an expansion is about fifteen dispatches. */
const MAX_EXPANDED_STEPS = 5000;
/** The vectors in float64 that a solve with its checks and reordering holds on the host at once. */
const HOST_VECTORS = 6;

export interface SolverOptions {
  precision?: 'float64' | 'float32';
  hierarchy?: HierarchySetting;
  partitions?: number;
  /** The right-hand sides of the widest solve, and whether `marginals` will be called: both count in the plan. */
  columns?: number;
  marginals?: boolean;
  ranks?: Ranks;
  /** The remedy to name if the band is too wide for memory. */
  narrowing?: string;
}

export interface SolveOptions {
  /** Receives the solution, which spares an allocation. It may be `rhs` itself. */
  into?: Float64Array;
  /** Replays the program in its own way, such as to time it. */
  run?: (program: Program) => void;
}

/**
 * Plans once for a shape. `load` and `factor` may then be repeated with new values, and each factor serves any number
 * of solves. Under MPI, all ranks must make the same calls, and vectors have only the rows of the rank's share. Its
 * memory goes back when the device closes.
 */
export class BlockSolver {
  readonly hierarchy: Hierarchy;
  readonly ranks: Ranks;
  readonly factorProgram: Program;
  /** What this process will hold on the device, the matrix included. */
  readonly plannedBytes: number;
  private readonly graphs: SolverGraphs;
  /** The blocks of each system that this process has, and which of them fall to each of its parts. */
  private readonly held: number;
  private readonly holdings: Holding[];
  private readonly solves = new Map<number, Recorded & { program: Program }>();

  constructor(
    readonly device: Device,
    readonly shape: BlockShape,
    options: SolverOptions = {},
  ) {
    const { precision = 'float64', hierarchy: setting = 'auto', columns = 1, marginals = false } = options;
    const { info } = device;
    this.ranks = options.ranks ?? ALONE;
    const partitions = checkPartitions(shape.blocks, options.partitions, this.ranks.size);
    const expanded = !hasKernels(info, shape.size) || (marginals && !hasInverseKernel(info, shape.size));
    // The partitions of one process share its device, as further systems would.
    const together = { ...shape, systems: (shape.systems * partitions) / this.ranks.size };
    const cost = costModel(info, together, BYTES[precision], expanded);
    this.hierarchy = planHierarchy(shape.blocks, { setting, partitions, cost });
    if (expanded && stepCount(this.hierarchy) > MAX_EXPANDED_STEPS) {
      throw new UserError(
        `This hierarchy has ${formatCount(stepCount(this.hierarchy), 'step')}, and the limit ` +
          `${marginals ? 'with marginals ' : ''}on ${info.name} is ${MAX_EXPANDED_STEPS}. ` +
          'Use the hierarchy auto, shorter chains or fewer partitions.',
      );
    }
    this.graphs = new SolverGraphs(shape, this.hierarchy, precision, this.ranks, info.kind === 'cuda');
    const share = ownShare(shape, this.ranks);
    this.held = lengthOf(share);
    this.holdings = this.graphs.parts.map(
      ({ start, end }) => new Holding(this.held, { start: start - share.start, end: end - share.start }),
    );
    const factor = this.graphs.factor();
    const later = [this.graphs.solve(columns), ...(marginals ? [this.graphs.inverse()] : [])];
    if (this.multiplies({ absolute: false })) later.push(this.graphs.product(columns, false));
    this.plannedBytes = plannedBytes(info, [factor, ...later.map(({ graph }) => graph)]);
    const rows = shape.systems * this.held * shape.size;
    const hostBytes = 8 * rows * (HOST_VECTORS * columns + (marginals ? shape.size : 0));
    requireRoom(info, shape, { deviceBytes: this.plannedBytes, hostBytes }, this.ranks, options.narrowing);
    this.factorProgram = device.compile(factor);
  }

  load(matrix: Pick<BlockMatrix, 'read'>): void {
    const [diagonals, lowers] = (['diagonal', 'lower'] as const).map((name) =>
      this.graphs.parts.map(({ system }) => system[name]),
    );
    for (const chunk of chunksOf(this.shape, this.held)) {
      const { diagonal, lower } = matrix.read(chunk);
      this.distribute(diagonal, diagonals, chunk);
      this.distribute(lower, lowers, chunk);
    }
  }

  factor(): void {
    this.factorProgram.run();
  }

  /** The log-determinant of each system that was factored, or where it failed. */
  pivots(): Pivots {
    const { device, graphs, ranks } = this;
    const { systems } = this.shape;
    const own = noPivots(systems);
    for (const { stack, start } of graphs.parts) addPivots(device, stack, (block) => start + block, own);
    const pivots = {
      logDeterminant: totals(ranks, own.logDeterminant),
      failedRow: totals(ranks, own.failedRow, (first, later) => first || later),
    };
    const kept = this.hierarchy.shares.flatMap((share) =>
      Array.from(
        { length: keptCount(share) },
        (_, block) => share.start + lowestBlock(share, share.levels.length, block),
      ),
    );
    if (graphs.top) addPivots(device, graphs.top, (block) => kept[block], pivots);
    return pivots;
  }

  /** The program that solves for this many right-hand sides, from those that `solve` was last given. */
  solveProgram(columns: number): Program {
    return this.recordedSolve(columns).program;
  }

  /** `rhs` is (system, row, columns). */
  solve(rhs: Float64Array, columns = 1, { into, run = (program) => program.run() }: SolveOptions = {}): Float64Array {
    const { program, inputs, outputs } = this.recordedSolve(columns);
    this.distribute(rhs, inputs, this.allHeld);
    run(program);
    return this.collect(outputs, into);
  }

  /** Whether `multiply` is true to the matrix as it was given, and needs no copy of it. */
  multiplies({ absolute }: Pick<Product, 'absolute'>): boolean {
    const exact = this.graphs.parts[0].system.lower.dtype === 'float64';
    return exact && (!absolute || this.device.info.kernels.includes('solverProduct'));
  }

  /** Sets `out` for the loaded share. Given the block of x that follows the share, gives the product's term there. */
  multiply({ x, out, columns, absolute }: Product, next?: Float64Array): Float64Array {
    const { device } = this;
    const recorded = this.graphs.product(columns, absolute);
    this.distribute(x, recorded.inputs, this.allHeld);
    device.write(recorded.next, next ?? new Float64Array(recorded.next.size));
    runOnce(device, recorded.graph);
    this.collect(recorded.outputs, out);
    const spill = next ? new Float64Array(device.read(recorded.spill)) : new Float64Array();
    for (const tensor of [recorded.next, recorded.spill]) device.release(tensor);
    return spill;
  }

  /** The diagonal blocks of the inverse: (system, block, n, n). */
  marginals(): Float64Array {
    const { graph, outputs } = this.graphs.inverse();
    runOnce(this.device, graph);
    const values = this.collect(outputs);
    for (const tensor of outputs) this.device.release(tensor);
    // The recurrence rounds the triangles apart, and programs that take a covariance check its symmetry.
    return averageTriangles(values, this.shape.size);
  }

  private recordedSolve(columns: number): Recorded & { program: Program } {
    let solve = this.solves.get(columns);
    if (!solve) {
      const recorded = this.graphs.solve(columns);
      this.solves.set(columns, (solve = { ...recorded, program: this.device.compile(recorded.graph) }));
    }
    return solve;
  }

  private get allHeld(): BlockRange {
    return { start: 0, end: this.shape.systems * this.held };
  }

  /** Writes `values`, which are those of the held blocks in `range`, to each part's tensor. */
  private distribute(values: Float64Array, tensors: Tensor[], range: BlockRange): void {
    this.holdings.forEach((holding, part) => {
      const { start, end } = holding.within(range);
      if (start === end) return;
      const [systems, blocks, ...block] = tensors[part].shape;
      const view = tensors[part].reshape([systems * blocks, ...block]).slice(0, start, end);
      this.device.write(view, holding.take(values, range));
    });
  }

  private collect(tensors: Tensor[], into?: Float64Array): Float64Array {
    const values = into ?? new Float64Array(tensors.reduce((sum, { size }) => sum + size, 0));
    const endToEnd = this.shape.systems === 1 || tensors.length === 1;
    let at = 0;
    this.holdings.forEach((holding, part) => {
      const tensor = tensors[part];
      const own = endToEnd ? values.subarray(at, (at += tensor.size)) : new Float64Array(tensor.size);
      this.device.read(tensor, own);
      if (!endToEnd) holding.put(own, values, this.allHeld);
    });
    return values;
  }
}

function checkPartitions(blocks: number, wanted: number | undefined, processes: number): number {
  if (processes > 1 && wanted !== undefined && wanted !== processes) {
    throw new UserError(
      `A job of ${processes} processes has ${processes} partitions, not ${wanted}. Leave partitions out.`,
    );
  }
  return Math.min(blocks, wanted ?? processes);
}
