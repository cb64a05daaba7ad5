import type { Box } from '../box';
import { DEGREE, type Projection } from './projection';

/** The colour at a point, in radians, as a pixel of `ImageData` read as one little-endian number. */
export type Shader = (latitude: number, longitude: number) => number;

/** Enough for a sharp picture on a large display. */
const MOST_PIXELS = 1_500_000;

/** Shades a picture pixel by pixel in software, since many users have no WebGL. */
export class Raster {
  private readonly canvas = new OffscreenCanvas(1, 1);
  private image = new ImageData(1, 1);
  /** Latitude and relative longitude under each pixel. Turning about the axis leaves them as they are. */
  private angles = new Float32Array();
  private anglesKey = '';

  constructor(private readonly mostPixels = MOST_PIXELS) {}

  drawSphere(context: CanvasRenderingContext2D, projection: Projection, shader: Shader): void {
    const { box, view, scale } = projection;
    this.draw(context, box, (pixels, columns, rows) => {
      const key = [view.kind, view.latitude, scale, columns, rows].join();
      if (key !== this.anglesKey) this.locate(projection, columns, rows);
      this.anglesKey = key;
      const { angles } = this;
      const turn = view.longitude * DEGREE;
      for (let at = 0; at < pixels.length; at++) {
        pixels[at] = Number.isNaN(angles[2 * at]) ? 0 : shader(angles[2 * at], angles[2 * at + 1] + turn);
      }
    });
  }

  draw(
    context: CanvasRenderingContext2D,
    box: Box,
    fill: (pixels: Uint32Array, columns: number, rows: number) => void,
  ): void {
    const density = Math.min(devicePixelRatio, Math.sqrt(this.mostPixels / (box.width * box.height)));
    const [columns, rows] = [Math.ceil(box.width * density), Math.ceil(box.height * density)];
    if (this.image.width !== columns || this.image.height !== rows) {
      this.image = new ImageData(columns, rows);
      Object.assign(this.canvas, { width: columns, height: rows });
    }
    fill(new Uint32Array(this.image.data.buffer), columns, rows);
    this.canvas.getContext('2d')!.putImageData(this.image, 0, 0);
    context.drawImage(this.canvas, box.x, box.y, box.width, box.height);
  }

  private locate(projection: Projection, columns: number, rows: number): void {
    const { x, y, width, height } = projection.box;
    if (this.angles.length !== 2 * columns * rows) this.angles = new Float32Array(2 * columns * rows);
    const { angles } = this;
    for (let row = 0; row < rows; row++) {
      // The right half mirrors the left.
      for (let column = 0; 2 * column < columns; column++) {
        const left = 2 * (row * columns + column);
        const right = 2 * (row * columns + columns - 1 - column);
        projection.invert(x + ((column + 0.5) * width) / columns, y + ((row + 0.5) * height) / rows, angles, left);
        angles[right] = angles[left];
        angles[right + 1] = -angles[left + 1];
      }
    }
  }
}

/** CSS colours as pixels. With `over`, each is laid on that colour at the given opacity. */
export function toPixels(colours: readonly string[], over?: { colour: string; opacity: number }): Uint32Array {
  const context = new OffscreenCanvas(colours.length, 1).getContext('2d', { willReadFrequently: true })!;
  context.fillStyle = over?.colour ?? 'black';
  context.fillRect(0, 0, colours.length, 1);
  context.globalAlpha = over?.opacity ?? 1;
  colours.forEach((colour, at) => {
    context.fillStyle = colour;
    context.fillRect(at, 0, 1, 1);
  });
  return new Uint32Array(context.getImageData(0, 0, colours.length, 1).data.buffer);
}
