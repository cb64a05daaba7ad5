import type { Hazard } from '../../main/api/graph';
import { formatBytes, formatDuration } from '../../main/support/units';
import type { Box } from '../ui/box';
import type { Palette } from '../ui/palette';
import { operandsOf } from './describe';
import { AXIS_HEIGHT, MEMORY_HEIGHT, type Focus, type TimelineLayout } from './timeline-layout';

export type Arrow = Pick<Hazard, 'from' | 'to' | 'kind'>;

export interface Scene {
  layout: TimelineLayout;
  viewport: { left: number; top: number; width: number; height: number };
  focus: Focus | undefined;
  /** The hazards that explain the focus. */
  arrows: readonly Arrow[];
  palette: Palette;
}

type Context = CanvasRenderingContext2D;
type Point = [x: number, y: number];

const MAX_ARROWS = 500;

function visibleLevels({ layout, viewport }: Scene): number[] {
  const first = Math.floor(viewport.left / layout.columnWidth);
  const end = Math.min(layout.plan.levels.length, Math.ceil((viewport.left + viewport.width) / layout.columnWidth));
  return Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
}

function shorten(context: Context, text: string, width: number): string {
  let [shown, kept] = [text, text.length];
  while (kept > 0 && context.measureText(shown).width > width) {
    kept = Math.min(kept - 1, Math.floor((kept * width) / context.measureText(shown).width));
    shown = `${text.slice(0, kept)}…`;
  }
  return shown;
}

function drawBarriers(context: Context, scene: Scene): void {
  const { layout, viewport, focus, palette } = scene;
  context.fillStyle = palette.border;
  for (const level of layout.columnWidth >= 8 ? visibleLevels(scene) : []) {
    if (level < layout.plan.barriers) context.fillRect(layout.barrierX(level) - 1, viewport.top, 2, viewport.height);
  }
  context.fillStyle = palette.text;
  if (focus && 'barrier' in focus)
    context.fillRect(layout.barrierX(focus.barrier) - 1.5, viewport.top, 3, viewport.height);
}

function drawDispatches(context: Context, scene: Scene): void {
  const { layout, viewport, focus, palette } = scene;
  const { plan, rowHeight } = layout;
  const critical = new Set(plan.criticalPath);
  const racing = new Set(plan.missed.flatMap((index) => [plan.hazards[index].from, plan.hazards[index].to]));
  const slowest = plan.milliseconds?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
  const firstRow = Math.floor(viewport.top / rowHeight);
  const labelled = layout.columnWidth >= 60;

  for (const level of visibleLevels(scene)) {
    for (const dispatch of layout.grid.columns[level].slice(firstRow, firstRow + viewport.height / rowHeight + 2)) {
      const { x, y, width, height } = layout.box(dispatch);
      const colour = racing.has(dispatch) ? palette.error : palette.series(critical.has(dispatch) ? 0 : 7);
      context.fillStyle = labelled ? `${colour}38` : colour;
      context.fillRect(x, y, width, height);
      if (!labelled) continue;
      context.fillStyle = colour;
      context.fillRect(x, y, 3, height);
      const milliseconds = plan.milliseconds?.[dispatch];
      const time = milliseconds === undefined ? '' : `  ${formatDuration(milliseconds)}`;
      context.fillStyle = palette.text;
      context.fillText(shorten(context, plan.dispatches[dispatch].operation + time, width - 12), x + 8, y + 14);
      context.fillStyle = palette.muted;
      context.fillText(shorten(context, operandsOf(plan, dispatch), width - 12), x + 8, y + 28);
      context.fillStyle = palette.series(1);
      if (milliseconds) context.fillRect(x, y + height - 3, (width * milliseconds) / slowest, 3);
    }
  }
  if (!focus || !('dispatch' in focus)) return;
  const { x, y, width, height } = layout.box(focus.dispatch);
  context.strokeStyle = palette.text;
  context.lineWidth = 2;
  context.strokeRect(x, y, width, height);
}

/** An arrow between two boxes, which bends around those that lie between them. */
function drawLink(context: Context, layout: TimelineLayout, from: number, to: number, colour: string): void {
  const [a, b] = [layout.box(from), layout.box(to)];
  const levels = Math.round((b.x - a.x) / layout.columnWidth);
  const bend = Math.max(8, layout.gap * 0.7);
  const under = (box: Box): Point => [box.x + box.width / 2, box.y + box.height];
  const beside = (box: Box, side: number): Point => [box.x + side * box.width, box.y + box.height / 2];
  const [start, end] = levels > 1 ? [under(a), under(b)] : [beside(a, 1), beside(b, Number(levels < 1))];
  const [dx, dy] = levels > 1 ? [0, 1] : [levels < 1 ? 1 : -1, 0];
  const reach = levels > 1 ? Math.min(70, 14 * levels) : bend;
  const [x, y] = end;
  context.strokeStyle = context.fillStyle = colour;
  context.lineWidth = 1.25;
  context.beginPath();
  context.moveTo(...start);
  context.bezierCurveTo(start[0] + Math.abs(dx) * reach, start[1] + dy * reach, x + dx * reach, y + dy * reach, x, y);
  context.stroke();
  context.fill(new Path2D(`M${x} ${y}l${6 * dx - 3.5 * dy} ${6 * dy - 3.5 * dx}l${7 * dy} ${7 * dx}z`));
}

function drawLinks(context: Context, { layout, arrows, palette }: Scene): void {
  for (const { from, to, kind } of arrows.slice(0, MAX_ARROWS)) {
    context.setLineDash(kind === 'ordering' ? [4, 3] : []);
    drawLink(context, layout, from, to, palette.text);
  }
  context.setLineDash([]);
  for (const index of layout.plan.missed.slice(0, MAX_ARROWS)) {
    drawLink(context, layout, layout.plan.hazards[index].from, layout.plan.hazards[index].to, palette.error);
  }
}

/** The level numbers above and the live memory below, which stay in place when the rows scroll. */
function drawMargins(context: Context, scene: Scene): void {
  const { layout, viewport, palette } = scene;
  const { liveBytesByLevel, peakLiveBytes } = layout.plan.memory;
  const bottom = viewport.top + viewport.height;
  context.fillStyle = palette.background;
  context.fillRect(viewport.left, viewport.top, viewport.width, AXIS_HEIGHT - 4);
  if (peakLiveBytes > 0) context.fillRect(viewport.left, bottom - MEMORY_HEIGHT, viewport.width, MEMORY_HEIGHT);
  const every = Math.ceil(80 / layout.columnWidth);
  for (const level of visibleLevels(scene)) {
    const x = level * layout.columnWidth;
    context.fillStyle = palette.muted;
    if (level % every === 0) context.fillText(`Level ${level}`, x + layout.gap / 2, viewport.top + 12);
    const height = ((MEMORY_HEIGHT - 18) * liveBytesByLevel[level]) / (peakLiveBytes || 1);
    context.fillStyle = palette.series(2);
    context.fillRect(x, bottom - height, Math.max(1, layout.columnWidth), height);
  }
  context.fillStyle = palette.muted;
  const caption = `Live temporary memory, 0 to ${formatBytes(peakLiveBytes)}`;
  if (peakLiveBytes > 0) context.fillText(caption, viewport.left, bottom - MEMORY_HEIGHT + 13);
}

export function drawTimeline(context: Context, scene: Scene): void {
  context.translate(-scene.viewport.left, -scene.viewport.top);
  for (const draw of [drawBarriers, drawDispatches, drawLinks, drawMargins]) draw(context, scene);
}
