import type { Box } from '../box';

export interface View {
  kind: 'globe' | 'map';
  /** The point in the middle, in degrees. A map uses only the longitude. */
  longitude: number;
  latitude: number;
  zoom: number;
}

export const initialView = (kind: View['kind'] = 'globe'): View => ({ kind, longitude: 0, latitude: 30, zoom: 1 });

export const VIEW_KINDS = [
  { value: 'globe', label: 'Globe' },
  { value: 'map', label: 'Map' },
] as const;

export const DEGREE = Math.PI / 180;
/** Room for the axes of a map. */
const MARGIN = { left: 38, right: 8, top: 8, bottom: 20 };

/** The largest box of the given width over height that leaves room for axes. */
export function plotBox(width: number, height: number, aspect: number): Box {
  const room = { width: width - MARGIN.left - MARGIN.right, height: height - MARGIN.top - MARGIN.bottom };
  const side = Math.max(1, Math.min(room.width / aspect, room.height));
  const x = Math.round(MARGIN.left + (room.width - side * aspect) / 2);
  return { x, y: Math.round(MARGIN.top + (room.height - side) / 2), width: side * aspect, height: side };
}

/** Orthographic or equirectangular, between the sphere and CSS pixels. Angles here are in radians. */
export class Projection {
  /** What the picture covers. */
  readonly box: Box;
  /** Pixels for one radian in the middle. */
  readonly scale: number;
  readonly centre: { x: number; y: number };
  private readonly turn: { sin: number; cos: number };
  private readonly tilt: { sin: number; cos: number };

  constructor(
    readonly view: View,
    width: number,
    height: number,
  ) {
    const radius = Math.max(1, Math.min(width, height) / 2 - 4) * view.zoom;
    const disc = { width: Math.min(width, 2 * radius), height: Math.min(height, 2 * radius) };
    const globeBox = { ...disc, x: (width - disc.width) / 2, y: (height - disc.height) / 2 };
    this.box = view.kind === 'map' ? plotBox(width, height, 2) : globeBox;
    this.scale = view.kind === 'map' ? this.box.height / Math.PI : radius;
    this.centre = { x: this.box.x + this.box.width / 2, y: this.box.y + this.box.height / 2 };
    this.turn = { sin: Math.sin(view.longitude * DEGREE), cos: Math.cos(view.longitude * DEGREE) };
    this.tilt = { sin: Math.sin(view.latitude * DEGREE), cos: Math.cos(view.latitude * DEGREE) };
  }

  /** Writes the latitude under a pixel, and its longitude east of the middle. The latitude is NaN off the sphere. */
  invert(x: number, y: number, out: Float32Array, at: number): void {
    const right = (x - this.centre.x) / this.scale;
    const up = (this.centre.y - y) / this.scale;
    if (this.view.kind === 'map') {
      out[at] = Math.abs(up) <= Math.PI / 2 && Math.abs(right) <= Math.PI ? up : NaN;
      out[at + 1] = right;
      return;
    }
    const near = Math.sqrt(1 - right * right - up * up);
    out[at] = Math.asin(near * this.tilt.sin + up * this.tilt.cos);
    out[at + 1] = Math.atan2(right, near * this.tilt.cos - up * this.tilt.sin);
  }

  /** The pixel of a point in space, which is first brought onto the sphere; undefined behind the globe. */
  project(x: number, y: number, z: number): [number, number] | undefined {
    const { turn, tilt, centre, scale } = this;
    const front = x * turn.cos + y * turn.sin;
    const right = y * turn.cos - x * turn.sin;
    const length = Math.sqrt(x * x + y * y + z * z);
    if (this.view.kind === 'map') {
      return [centre.x + scale * Math.atan2(right, front), centre.y - scale * Math.asin(z / length)];
    }
    if (front * tilt.cos + z * tilt.sin < 0) return undefined;
    return [centre.x + (scale * right) / length, centre.y - (scale * (z * tilt.cos - front * tilt.sin)) / length];
  }

  /** Adds great-circle arcs, given as six coordinates each, to the context's path. */
  traceArcs(context: CanvasRenderingContext2D, arcs: Float32Array): void {
    for (let at = 0; at < arcs.length; at += 6) {
      const [x, y, z] = [arcs[at], arcs[at + 1], arcs[at + 2]];
      const [dx, dy, dz] = [arcs[at + 3] - x, arcs[at + 4] - y, arcs[at + 5] - z];
      const pieces = Math.ceil(Math.sqrt(dx * dx + dy * dy + dz * dz) / 0.05);
      let last: [number, number] | undefined;
      for (let piece = 0; piece <= pieces; piece++) {
        const share = piece / pieces;
        const point = this.project(x + share * dx, y + share * dy, z + share * dz);
        // A long jump is an arc that leaves one side of the map and comes back on the other.
        if (point && last && Math.abs(point[0] - last[0]) < this.box.width / 2) context.lineTo(point[0], point[1]);
        else if (point) context.moveTo(point[0], point[1]);
        last = point;
      }
    }
  }
}

export function formatPosition(latitude: number, longitude: number, digits = 1): [string, string] {
  const east = ((((longitude + 180) % 360) + 360) % 360) - 180;
  const angle = (value: number, sides: string): string =>
    `${Math.abs(value).toFixed(digits)}°${value % 180 === 0 ? '' : sides[Number(value < 0)]}`;
  return [angle(latitude, 'NS'), angle(east, 'EW')];
}
