import { desktop } from './api';
import { palette } from './palette';
import { showNotice } from './toasts';

export type CsvCell = string | number | boolean | undefined;

const SVG_STYLES = [
  'fill',
  'stroke',
  'stroke-width',
  'stroke-dasharray',
  'opacity',
  'fill-opacity',
  'font',
  'text-anchor',
];

export async function exportFile(name: string, content: string | Uint8Array): Promise<void> {
  const path = await desktop.saveAs({ name: name.replace(/[\\/:]/g, '-'), content });
  if (path) showNotice(`Saved ${path}`, { label: 'Show', run: () => void desktop.reveal({ path }) });
}

/** Text that a spreadsheet would run as a formula is escaped. */
export async function exportCsv(name: string, header: string[], rows: CsvCell[][]): Promise<void> {
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  const number = (value: number): object => ({ value: String(value), escape_formulas: false });
  const cast = { number: number as (value: number) => never, boolean: String };
  await exportFile(`${name}.csv`, stringify([header, ...rows], { escape_formulas: true, cast }));
}

/** Saves every canvas inside `root`, where it lies, on the theme's background. */
export async function exportPng(name: string, root: HTMLElement): Promise<void> {
  const bounds = root.getBoundingClientRect();
  const picture = new OffscreenCanvas(bounds.width * devicePixelRatio, bounds.height * devicePixelRatio);
  const context = picture.getContext('2d')!;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = palette.value.background;
  context.fillRect(0, 0, bounds.width, bounds.height);
  for (const canvas of root.querySelectorAll('canvas')) {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    if (width && height) context.drawImage(canvas, x - bounds.x, y - bounds.y, width, height);
  }
  await exportFile(`${name}.png`, new Uint8Array(await (await picture.convertToBlob()).arrayBuffer()));
}

/** Saves a drawing with the theme's styles written into it, so that it looks the same elsewhere. */
export async function exportSvg(name: string, svg: SVGSVGElement): Promise<void> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>('*');
  svg.querySelectorAll('*').forEach((original, i) => {
    const style = getComputedStyle(original);
    for (const property of SVG_STYLES) copies[i].style.setProperty(property, style.getPropertyValue(property));
  });
  copy.style.background = palette.value.background;
  await exportFile(`${name}.svg`, new XMLSerializer().serializeToString(copy));
}
