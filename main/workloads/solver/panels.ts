import type { Program } from '../../compute/device';
import type { Accuracy } from './accuracy';
import type { BlockSolver } from './block-solver';
import { copyRows } from './copying';
import { lengthOf, rangesOf } from './matrix';
import type { Problem } from './problem';
import type { Ranks } from './ranks';
import { renumber } from './renumber';

const [PANEL_VALUES, LEAST_COLUMNS] = [2 ** 19, 16];
const MAX_REFINEMENTS = 3;

/**
 * How many right-hand sides are solved at once; the same on all ranks. A solve with its checks holds about eight copies
 * of them, which a quarter of the block size keeps within the dense blocks' memory.
 */
export function panelWidth({ matrix, columns }: Problem, ranks: Ranks): number {
  const rows = (matrix.systems * matrix.order) / ranks.size;
  const widest = Math.floor(Math.max(LEAST_COLUMNS, matrix.size / 4, PANEL_VALUES / rows));
  return Math.ceil(columns / Math.ceil(columns / widest));
}

function addTo(sums: Float64Array, terms: Float64Array): void {
  for (let at = 0; at < sums.length; at++) sums[at] += terms[at];
}

/**
 * Puts the solution in place of the right-hand sides, and refines it while a backward error is over `tolerance`.
 * Gives each system's worst backward error, and the most refinements that a panel took.
 */
export function solvePanels(
  problem: Problem,
  solver: BlockSolver,
  accuracy: Accuracy,
  { tolerance, replay }: { tolerance: number; replay: (program: Program) => void },
): { errors: Float64Array; refinements: number } {
  const { matrix, columns, rhs } = problem;
  const { ranks } = solver;
  const [width, rows] = [panelWidth(problem, ranks), rhs.values.length / columns];
  // What pads the last block and the last panel is zero.
  const x = new Float64Array(matrix.systems * lengthOf(matrix.share) * matrix.size * width);
  const whole = width === columns && x.length === rhs.values.length;
  const panel = whole ? rhs.values : new Float64Array(x.length);
  let [errors, refinements] = [new Float64Array(matrix.systems), 0];
  for (const range of rangesOf(columns, width)) {
    if (lengthOf(range) < width) panel.fill(0);
    if (!whole) copyRows([rhs.values, range.start, columns], [panel, 0, width], rows, lengthOf(range));
    const b = renumber(problem, ranks, panel, 'solver');
    solver.solve(b, width, { into: x, run: replay });
    let check = accuracy.check(b, x, width);
    for (let round = 1; round <= MAX_REFINEMENTS && check.errors.some((error) => error > tolerance); round++) {
      addTo(x, solver.solve(check.residual, width, { into: check.residual }));
      check = accuracy.check(b, x, width);
      refinements = Math.max(refinements, round);
    }
    errors = errors.map((error, system) => Math.max(error, check.errors[system]));
    copyRows(
      [renumber(problem, ranks, x, 'user'), 0, width],
      [rhs.values, range.start, columns],
      rows,
      lengthOf(range),
    );
  }
  return { errors, refinements };
}
