import { formatInteger } from '../../ui/format';
import { drawFrame } from '../../ui/globe/axes';
import { palette } from '../../ui/palette';
import { separatorAt, type Strand } from './tiers';

/** The matrix's blocks that are in view. */
export interface Span {
  start: number;
  count: number;
}

const [LEFT, RIGHT, BOTTOM, TOP] = [60, 36, 38, 4];
/** In pixels: marks that would be closer than this are not drawn. */
const LEAST_GAP = 3;

/** The first of `count` rising values that reaches `wanted`. */
function firstReaching(count: number, valueAt: (index: number) => number, wanted: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (valueAt(middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A row for each level: chains as bars in their partition's colour, and separators as marks that rise to the next. */
export function drawTiers(
  context: CanvasRenderingContext2D,
  width: number,
  height: number,
  tiers: Strand[][],
  span: Span,
): void {
  const box = { x: LEFT, y: TOP, width: width - LEFT - RIGHT, height: height - TOP - BOTTOM };
  const [unit, pitch] = [box.width / span.count, box.height / tiers.length];
  const xOf = (block: number): number => box.x + (block + 0.5 - span.start) * unit;
  const thickness = Math.min(22, 0.55 * pitch);

  context.save();
  context.beginPath();
  context.rect(box.x, box.y, box.width, box.height);
  context.clip();
  tiers.forEach((strands, tier) => {
    const y = box.y + box.height - (tier + 0.5) * pitch;
    const bar = (from: number, to: number, tall: number, least: number): void => {
      const wide = Math.max(least, 0.8 * unit);
      context.fillRect(xOf(from) - wide / 2, y - tall / 2, xOf(to) - xOf(from) + wide, tall);
    };
    for (const { level, partition, place } of strands) {
      const eachInView = (count: number, blockAt: (index: number) => number, draw: (block: number) => void): void => {
        const [from, to] = [span.start, span.start + span.count].map((edge) => firstReaching(count, blockAt, edge));
        const room = Math.max(2 * LEAST_GAP, xOf(blockAt(to - 1)) - xOf(blockAt(from)));
        if ((to - from - 1) * LEAST_GAP <= room) for (let index = from; index < to; index++) draw(blockAt(index));
      };
      const colour = palette.value.series(partition ?? 7);
      context.fillStyle = `${colour}70`;
      bar(place(0), place(level.blocks - 1), thickness / 2, 1);
      context.fillStyle = colour;
      eachInView(level.blocks, place, (block) => bar(block, block, thickness, 2));
      eachInView(
        level.separators,
        (index) => place(separatorAt(level, index)),
        (block) => {
          context.fillStyle = `${palette.value.muted}80`;
          context.fillRect(xOf(block) - 0.5, y - pitch + thickness / 2, 1, pitch - thickness);
          context.fillStyle = palette.value.text;
          bar(block, block, thickness, 2);
        },
      );
    }
  });
  context.restore();

  const blocks = new Set([0, 0.25, 0.5, 0.75, 1].map((share) => span.start + Math.round(share * (span.count - 1))));
  const ticks = [...blocks].map((block): [string, number] => [
    formatInteger(block + 1),
    (xOf(block) - box.x) / box.width,
  ]);
  drawFrame(
    context,
    box,
    ticks,
    tiers.map((_, tier) => [`Level ${tier + 1}`, (tier + 0.5) / tiers.length]),
  );
  context.textAlign = 'center';
  context.fillText('Block of the matrix', box.x + box.width / 2, height - 8);
}
