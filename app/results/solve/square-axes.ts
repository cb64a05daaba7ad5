import type { Box } from '../../ui/box';
import { formatInteger } from '../../ui/format';
import { drawFrame } from '../../ui/globe/axes';

const [LEFT, BOTTOM, MARGIN] = [52, 22, 8];

/** The largest square that leaves room for the axes. */
export function squareBox(width: number, height: number): Box {
  const side = Math.max(1, Math.min(width - LEFT - 2 * MARGIN, height - BOTTOM - MARGIN));
  return { x: LEFT + (width - LEFT - 2 * MARGIN - side) / 2, y: MARGIN, width: side, height: side };
}

type Axis = [name: string, count: number];

/** Both axes count from 1, from the top left corner, as a matrix does. */
export function drawIndexAxes(context: CanvasRenderingContext2D, box: Box, across: Axis, down: Axis): void {
  const ticks = ([name, count]: Axis, from: number): [string, number][] => [
    ['1', from],
    [name, 0.5],
    [formatInteger(count), 1 - from],
  ];
  drawFrame(context, box, ticks(across, 0), ticks(down, 1));
}
