import type { Inspection } from '../../main/api/clusters';
import { formatCount } from '../../main/support/units';

/** The nodes of one partition, as a grid under a heading. */
export interface Band {
  title: string;
  members: Uint32Array;
  top: number;
}

export interface MapLayout {
  bands: Band[];
  /** The side of a node's cell. */
  step: number;
  columns: number;
  height: number;
}

export const HEADING = 18;
const GAP = 6;

function timeLimit(minutes: number): string {
  return minutes % 1440 === 0 ? `${minutes / 1440} d` : minutes % 60 === 0 ? `${minutes / 60} h` : `${minutes} min`;
}

function bandsOf({ names, partitions }: Inspection): Omit<Band, 'top'>[] {
  const placed = new Uint8Array(names.length);
  const bands = partitions.map(({ name, members, isDefault, state, maxTimeMinutes }) => {
    for (const member of members) placed[member] = 1;
    const facts = [
      formatCount(members.length, 'node'),
      maxTimeMinutes === undefined ? [] : `up to ${timeLimit(maxTimeMinutes)}`,
      isDefault ? 'default' : [],
      state === 'UP' ? [] : state.toLowerCase(),
    ];
    return { title: `${name} · ${facts.flat().join(', ')}`, members };
  });
  const loose = Uint32Array.from(names.keys()).filter((position) => !placed[position]);
  return loose.length > 0 ? [...bands, { title: 'In no partition', members: loose }] : bands;
}

/** The largest cells at which everything fits. Past the smallest, the map is taller than `height` and scrolls. */
export function layoutMap(inspection: Inspection, width: number, height: number): MapLayout {
  const bands = bandsOf(inspection);
  const layoutAt = (step: number): MapLayout => {
    const columns = Math.max(1, Math.floor(width / step));
    let bottom = 0;
    const placed = bands.map((band) => {
      const top = bottom;
      bottom += HEADING + Math.ceil(band.members.length / columns) * step + GAP;
      return { ...band, top };
    });
    return { bands: placed, step, columns, height: bottom };
  };
  const isFew = inspection.names.length <= 256;
  const layouts = (isFew ? [26, 20, 16, 14] : [14, 10, 7, 5]).map(layoutAt);
  return layouts.find((layout) => layout.height <= height) ?? layouts.at(-1)!;
}

/** The position in `names` of the node at a point. */
export function nodeAt({ bands, step, columns }: MapLayout, x: number, y: number): number | undefined {
  const band = bands.findLast(({ top }) => y >= top + HEADING);
  if (!band || x < 0 || x >= columns * step) return undefined;
  return band.members.at(Math.floor((y - band.top - HEADING) / step) * columns + Math.floor(x / step));
}
