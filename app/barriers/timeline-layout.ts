import type { Plan } from '../../main/api/graph';
import type { Box } from '../ui/box';

/** Barrier i follows level i. */
export type Focus = { barrier: number } | { dispatch: number };

export const AXIS_HEIGHT = 22;
export const MEMORY_HEIGHT = 46;
export const MAX_COLUMN_WIDTH = 220;

/** Each level's dispatches, with the critical one on top so that the critical path is a straight line. */
export function arrange({ levels, criticalPath }: Plan): { columns: number[][]; rowOf: number[] } {
  const critical = new Set(criticalPath);
  const columns = levels.map((level) => level.toSorted((a, b) => Number(critical.has(b)) - Number(critical.has(a))));
  const rowOf: number[] = [];
  for (const column of columns) column.forEach((dispatch, row) => (rowOf[dispatch] = row));
  return { columns, rowOf };
}

/** Where things lie on the timeline, before scrolling: a column per level, and a row per dispatch in it. */
export class TimelineLayout {
  readonly rowHeight: number;
  readonly gap: number;
  readonly width: number;
  readonly height: number;

  constructor(
    readonly plan: Plan,
    readonly grid: ReturnType<typeof arrange>,
    readonly columnWidth: number,
    viewHeight: number,
  ) {
    const rows = grid.columns.reduce((most, { length }) => Math.max(most, length), 0);
    const fitting = Math.floor((viewHeight - AXIS_HEIGHT - MEMORY_HEIGHT) / Math.max(1, rows));
    this.rowHeight = columnWidth >= 60 ? 42 : Math.max(4, Math.min(20, fitting));
    this.gap = Math.min(26, columnWidth * 0.25);
    this.width = grid.columns.length * columnWidth;
    this.height = AXIS_HEIGHT + rows * this.rowHeight + MEMORY_HEIGHT;
  }

  box(dispatch: number): Box {
    return {
      x: this.plan.dispatches[dispatch].level * this.columnWidth + this.gap / 2,
      y: AXIS_HEIGHT + this.grid.rowOf[dispatch] * this.rowHeight + this.rowHeight * 0.08,
      width: this.columnWidth - this.gap,
      height: this.rowHeight * 0.84,
    };
  }

  barrierX(barrier: number): number {
    return (barrier + 1) * this.columnWidth;
  }

  /** The dispatch under a point, or else the nearest barrier. */
  focusAt(x: number, y: number): Focus | undefined {
    const level = Math.floor(x / this.columnWidth);
    const dispatch = this.grid.columns[level]?.[Math.floor((y - AXIS_HEIGHT) / this.rowHeight)];
    const nearest = Math.round(x / this.columnWidth) - 1;
    if (dispatch !== undefined && Math.abs(x - this.barrierX(nearest)) >= this.gap / 2) return { dispatch };
    return nearest >= 0 && nearest < this.plan.barriers ? { barrier: nearest } : undefined;
  }

  /** Sideways, dispatches and barriers take turns. */
  neighbour(focus: Focus | undefined, across: number, down: number): Focus | undefined {
    const { columns, rowOf } = this.grid;
    if (!focus) return columns.length ? { dispatch: columns[0][0] } : undefined;
    if ('barrier' in focus) return across ? { dispatch: columns[focus.barrier + Number(across > 0)][0] } : focus;
    const { level } = this.plan.dispatches[focus.dispatch];
    if (down) return { dispatch: columns[level][rowOf[focus.dispatch] + down] ?? focus.dispatch };
    const barrier = level - Number(across < 0);
    return barrier >= 0 && barrier < this.plan.barriers ? { barrier } : focus;
  }
}
