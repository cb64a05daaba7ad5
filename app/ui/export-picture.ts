import { exportFile } from './export';
import { palette } from './palette';

const SVG = 'http://www.w3.org/2000/svg';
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

const [MARGIN, LEGEND_GAP, LEGEND_LINE] = [8, 5, 16];

/** The swatches that a figure shows, each with the words beside it. */
function legendOf(figure: HTMLElement): { box: DOMRect; colour: string; label: string }[] {
  return [...figure.querySelectorAll('.swatch')]
    .filter((swatch) => swatch.checkVisibility())
    .map((swatch) => ({
      box: swatch.getBoundingClientRect(),
      colour: getComputedStyle(swatch).backgroundColor,
      label: swatch.parentElement!.textContent.trim(),
    }));
}

/** Saves the title, the legend and every canvas inside `root`, where they lie, on the theme's background. */
export async function exportPng(name: string, root: HTMLElement): Promise<void> {
  const shown = root.getBoundingClientRect();
  const bounds = new DOMRect(shown.x - MARGIN, shown.y - MARGIN, shown.width + 2 * MARGIN, shown.height + 2 * MARGIN);
  const picture = new OffscreenCanvas(bounds.width * devicePixelRatio, bounds.height * devicePixelRatio);
  const context = picture.getContext('2d')!;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = palette.value.background;
  context.fillRect(0, 0, bounds.width, bounds.height);
  for (const canvas of root.querySelectorAll('canvas')) {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    if (width && height) context.drawImage(canvas, x - bounds.x, y - bounds.y, width, height);
  }
  context.textBaseline = 'middle';
  context.font = palette.value.font;
  for (const { box, colour, label } of legendOf(root)) {
    context.fillStyle = colour;
    context.fillRect(box.x - bounds.x, box.y - bounds.y, box.width, box.height);
    context.fillStyle = palette.value.text;
    context.fillText(label, box.right - bounds.x + LEGEND_GAP, box.y - bounds.y + box.height / 2);
  }
  const heading = root.querySelector('h2')!;
  const { x, y, height } = heading.getBoundingClientRect();
  context.font = getComputedStyle(heading).font;
  context.fillStyle = palette.value.text;
  context.fillText(name, x - bounds.x, y - bounds.y + height / 2);
  await exportFile(`${name}.png`, new Uint8Array(await (await picture.convertToBlob()).arrayBuffer()));
}

/** Makes room under a drawing, and lists the figure's legend there. */
function appendLegend(svg: SVGSVGElement, figure: HTMLElement): void {
  const view = svg.viewBox.baseVal;
  for (const { colour, label } of legendOf(figure)) {
    const text = svg.appendChild(document.createElementNS(SVG, 'text'));
    const swatch = Object.assign(document.createElementNS(SVG, 'tspan'), { textContent: '■ ' });
    swatch.style.fill = colour;
    text.append(swatch, label);
    Object.assign(text.style, { font: palette.value.font, fill: palette.value.text });
    view.height += LEGEND_LINE;
    text.setAttribute('y', String(view.height - LEGEND_GAP));
  }
}

/** Saves a drawing with the theme's styles written into it, so that it looks the same elsewhere. */
export async function exportSvg(name: string, svg: SVGSVGElement, figure: HTMLElement): Promise<void> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>('*');
  svg.querySelectorAll('*').forEach((original, i) => {
    const style = getComputedStyle(original);
    for (const property of SVG_STYLES) copies[i].style.setProperty(property, style.getPropertyValue(property));
  });
  appendLegend(copy, figure);
  copy.style.background = palette.value.background;
  await exportFile(`${name}.svg`, new XMLSerializer().serializeToString(copy));
}
