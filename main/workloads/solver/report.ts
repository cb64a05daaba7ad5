import { chainGroups, type Level, separatorCount } from '../../compute/fused/solver/level';
import type { Plan } from '../../compute/planner/plan';
import type { Hierarchy } from './hierarchy';
import type { BlockMatrix, BlockShape } from './matrix';
import type { Ranks } from './ranks';
import type { SystemOutcome } from './solve';

export const REPORT_FORMAT = 1;
/** The summary is read whenever runs are listed, so it stays small. */
export const MAX_LISTED_SYSTEMS = 10_000;

/** What a solve leaves under `results/`, whatever the user asked for. */
export const RESULT_FILES = {
  report: 'solver/report.json',
  solution: 'solver/solution.npy',
  deviations: 'solver/deviations.npy',
  systems: 'solver/systems.json',
};

/** What `slipway solve --json` prints. For a batch, the figures are the worst or the sum over the solved systems. */
export interface SolveSummary {
  order: number;
  blocks: number;
  blockSize: number;
  rightHandSides: number;
  reordered: boolean;
  partitions: number;
  levels: number;
  device: string;
  precision: string;
  backwardError: number;
  conditionEstimate: number;
  /** Whether the condition, with the diagonal scaled to ones, may leave fewer than three correct digits. */
  fewDigits: boolean;
  logDeterminant: number;
  refinements: number;
  readMs: number;
  factorMs: number;
  solveMs: number;
  /** Held on the device by one process, the dense blocks included. */
  peakBytes: number;
  /** The most of the host's memory that any one process had in use. */
  residentBytes: number;
  solved: number;
  failed: number;
  firstFailure?: string;
  /** For a batch of up to `MAX_LISTED_SYSTEMS`. Any batch has them in `RESULT_FILES.systems`. */
  systems?: SystemOutcome[];
}

export interface LevelOutline extends Level {
  separators: number;
  chains: number;
  longestChain: number;
}

export interface HierarchyOutline {
  shares: { start: number; end: number; levels: LevelOutline[] }[];
  top: LevelOutline[];
}

export interface LevelTime {
  /** Such as "level 2", "levels 3–6" or "exchange". */
  name: string;
  factorMs: number;
  solveMs: number;
}

/** The non-zeros of the matrix's first `blocks` blocks, on a square of `cells` × `cells`. */
export interface Sparsity {
  blocks: number;
  cells: number;
  /** Row-major indices of the cells, on or below the diagonal, that hold any. */
  filled: number[];
}

export interface SolveReport extends BlockShape {
  format: typeof REPORT_FORMAT;
  order: number;
  columns: number;
  reordered: boolean;
  hasDeviations: boolean;
  hierarchy: HierarchyOutline;
  times: LevelTime[];
  sparsity: Sparsity;
}

function outlineLevel(level: Level): LevelOutline {
  const groups = chainGroups(level).filter(({ length }) => length > 0);
  return {
    ...level,
    separators: separatorCount(level),
    chains: groups.reduce((sum, { count }) => sum + count, 0),
    longestChain: Math.max(0, ...groups.map(({ length }) => length)),
  };
}

export function outline({ shares, top }: Hierarchy): HierarchyOutline {
  return {
    shares: shares.map((share) => ({ ...share, levels: share.levels.map(outlineLevel) })),
    top: top.map(outlineLevel),
  };
}

export function levelTimes(plans: Partial<Record<'factor' | 'solve', Plan>>): LevelTime[] {
  const times = new Map<string, LevelTime>();
  for (const phase of ['factor', 'solve'] as const) {
    const plan = plans[phase];
    plan?.milliseconds?.forEach((milliseconds, index) => {
      const name = /levels? [\d–]+/.exec(plan.dispatches[index].scope)?.[0] ?? 'exchange';
      const time = times.get(name) ?? { name, factorMs: 0, solveMs: 0 };
      time[`${phase}Ms`] += milliseconds;
      times.set(name, time);
    });
  }
  return [...times.values()];
}

const [MAX_CELLS, MAX_SHOWN_BLOCKS, MAX_SHOWN_ROWS] = [192, 32, 1024];

export function sparsityOf(matrix: BlockMatrix, ranks: Ranks): Sparsity {
  const { size, share } = matrix;
  const blocks = Math.min(matrix.blocks, MAX_SHOWN_BLOCKS, Math.max(2, Math.floor(MAX_SHOWN_ROWS / size)));
  const rows = blocks * size;
  const cells = Math.min(rows, MAX_CELLS);
  const cellOf = Int32Array.from({ length: rows }, (_, row) => (row * cells) / rows);
  const filled = new Uint8Array(cells * cells);
  for (let block = share.start; block < Math.min(blocks, share.end); block++) {
    const { diagonal, lower } = matrix.read({ start: block - share.start, end: block - share.start + 1 });
    const corner = block * size;
    for (let i = 0; i < Math.min(2 * size, rows - corner, matrix.order - corner); i++) {
      for (let j = 0; j < Math.min(size, i + 1); j++) {
        const value = i < size ? diagonal[i * size + j] : lower[(i - size) * size + j];
        if (value !== 0) filled[cellOf[corner + i] * cells + cellOf[corner + j]] = 1;
      }
    }
  }
  const own = [];
  for (let cell = -1; (cell = filled.indexOf(1, cell + 1)) >= 0;) own.push(cell);
  return { blocks, cells, filled: [...new Set(ranks.gather(own).flatMap((part) => [...part]))] };
}
