import type { Box } from '../box';
import { palette } from '../palette';
import { DEGREE, type Projection, formatPosition } from './projection';

/** A label, and its place from 0 (left or bottom) to 1. */
type Tick = [label: string, place: number];

const range = (from: number, to: number, step: number): number[] =>
  Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);

function position(latitude: number, longitude: number): number[] {
  const ring = Math.cos(latitude * DEGREE);
  return [ring * Math.cos(longitude * DEGREE), ring * Math.sin(longitude * DEGREE), Math.sin(latitude * DEGREE)];
}

const GRATICULE = Float32Array.from([
  ...range(-60, 60, 30).flatMap((latitude) =>
    range(0, 355, 5).flatMap((longitude) => [...position(latitude, longitude), ...position(latitude, longitude + 5)]),
  ),
  ...range(0, 330, 30).flatMap((longitude) =>
    [-80, 0].flatMap((latitude) => [...position(latitude, longitude), ...position(latitude + 80, longitude)]),
  ),
]);

export function drawFrame(context: CanvasRenderingContext2D, box: Box, bottom: Tick[], left: Tick[]): void {
  context.strokeStyle = palette.value.border;
  context.lineWidth = 1;
  context.strokeRect(box.x, box.y, box.width, box.height);
  context.fillStyle = palette.value.muted;
  context.textBaseline = 'middle';
  context.textAlign = 'center';
  for (const [label, place] of bottom) context.fillText(label, box.x + place * box.width, box.y + box.height + 11);
  context.textAlign = 'right';
  for (const [label, place] of left) context.fillText(label, box.x - 4, box.y + (1 - place) * box.height);
}

/** Lines every 30°, and a map's axes or a globe's rim. */
export function drawGraticule(context: CanvasRenderingContext2D, projection: Projection): void {
  const { view, box, centre, scale } = projection;
  context.beginPath();
  projection.traceArcs(context, GRATICULE);
  context.strokeStyle = '#80808055';
  context.lineWidth = 1;
  context.stroke();
  if (view.kind === 'globe') {
    context.beginPath();
    context.arc(centre.x, centre.y, scale, 0, 2 * Math.PI);
    context.strokeStyle = palette.value.muted;
    context.stroke();
    return;
  }
  const longitudes = range(0, 360, box.width > 420 ? 60 : 90)
    .slice(1)
    .map((longitude): Tick => {
      const place = (longitude - view.longitude + 180) / 360;
      return [formatPosition(0, longitude, 0)[1], place - Math.floor(place)];
    });
  const latitudes = range(-60, 60, box.height > 140 ? 30 : 60).map((latitude): Tick => [
    formatPosition(latitude, 0, 0)[0],
    0.5 + latitude / 180,
  ]);
  drawFrame(context, box, longitudes, latitudes);
}
