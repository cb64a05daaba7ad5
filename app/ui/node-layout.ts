import type { ClusterNode } from '../../main/api/clusters';
import type { Box } from './box';

/** A part of a node. An index is a core's id, a socket's, or a position in `devices` or among the HCAs. */
export interface NodePart {
  kind: 'core' | 'socket' | 'device' | 'hca' | 'host';
  index: number;
}

/** How a core or a device is marked, such as with the rank that uses it. */
export interface PartStyle {
  color: string;
  label?: string;
  title?: string;
}

export interface Link {
  /** The device at its end, or undefined for the host's processes. */
  device?: number;
  path: string;
  /** Only some cores of the socket are near. */
  isPartial?: boolean;
}

export interface NodeLayout {
  height: number;
  sockets: (Box & { label: string })[];
  cores: Box[];
  devices: Box[];
  hcas: Box[];
  host?: Box;
  links: Link[];
}

export const WIDTH = 440;
const MARGIN = 2;
const GAP = 6;
const HEADING = 20;
const LINK_HEIGHT = 28;
const MAX_DRAWN_CORES = 2048;

/** Equal boxes in rows, centred in a drawing that is `span` wide. */
function rowsOf(span: number, count: number, perRow: number, maxWidth: number, height: number, top: number): Box[] {
  const columns = Math.min(count, perRow);
  const width = Math.min(maxWidth, (span - 2 * MARGIN + GAP) / columns - GAP);
  const left = (span - columns * (width + GAP) + GAP) / 2;
  return Array.from({ length: count }, (_, index) => ({
    x: left + (index % columns) * (width + GAP),
    y: top + Math.floor(index / columns) * (height + GAP),
    width,
    height,
  }));
}

function curve(upper: Box, lower: Box): string {
  const end = lower.x + lower.width / 2;
  const centre = upper.x + upper.width / 2;
  const reach = upper.width * 0.4;
  const start = Math.min(Math.max(end, centre - reach), centre + reach);
  const [top, bottom] = [upper.y + upper.height, lower.y];
  return `M${start} ${top}C${start} ${(top + bottom) / 2} ${end} ${(top + bottom) / 2} ${end} ${bottom}`;
}

/** Slurm makes each CPU a socket when a node line gives no topology. Those are drawn as one block. */
export function coresPerBlock({ sockets, coresPerSocket }: ClusterNode): number {
  return sockets > 8 || coresPerSocket === 1 ? sockets * coresPerSocket : coresPerSocket;
}

function layoutProcessors(span: number, node: ClusterNode): Pick<NodeLayout, 'sockets' | 'cores'> {
  const total = node.sockets * node.coresPerSocket;
  const perBlock = coresPerBlock(node);
  const blocks = total / perBlock;
  const drawn = Math.min(perBlock, Math.floor(MAX_DRAWN_CORES / blocks));
  const inner = rowsOf(span, blocks, 4, span, 0, 0)[0].width - 2 * GAP;
  const fitting = Math.max(1, Math.floor(inner / (total > 256 ? 12 : 24)));
  const columns = Math.ceil(drawn / Math.ceil(drawn / fitting));
  const step = Math.min(30, inner / columns);
  const height = HEADING + Math.ceil(drawn / columns) * step + GAP - 2;
  const omitted = drawn < perBlock ? ` (${drawn} of ${perBlock} cores shown)` : '';
  const sockets = rowsOf(span, blocks, 4, span, height, MARGIN).map((box, index) => ({
    ...box,
    label: (blocks === node.sockets ? `Socket ${index}` : `${node.sockets} sockets`) + omitted,
  }));
  const cores: Box[] = [];
  sockets.forEach(({ x, y, width }, block) => {
    const left = x + (width - columns * step) / 2 + 1;
    for (let at = 0; at < drawn; at++) {
      const cell = { x: left + (at % columns) * step, y: y + HEADING + Math.floor(at / columns) * step };
      cores[block * perBlock + at] = { ...cell, width: step - 2, height: step - 2 };
    }
  });
  return { sockets, cores };
}

/** Sockets, then devices, then HCAs, with a line for each affinity. */
export function layoutNode(node: ClusterNode, hcaNames: string[], span = WIDTH): NodeLayout {
  const below = (boxes: Box[]): number => boxes.at(-1)!.y + boxes.at(-1)!.height;
  const { sockets, cores } = layoutProcessors(span, node);
  const devices = rowsOf(span, node.devices.length, span < WIDTH ? 4 : 8, 84, 34, below(sockets) + LINK_HEIGHT);
  const hcas = rowsOf(span, hcaNames.length, 4, 104, 22, below([...sockets, ...devices]) + LINK_HEIGHT);
  const host = hcas.length > 0 ? rowsOf(span, 1, 1, 104, 22, below(hcas) + LINK_HEIGHT / 2)[0] : undefined;

  const perBlock = coresPerBlock(node);
  const hcaBoxes = (names: string[]): Box[] => hcas.filter((_, index) => names.includes(hcaNames[index]));
  const links = node.devices.flatMap((device, position): Link[] => [
    ...sockets.flatMap((socket, block) => {
      const near = device.cores.filter((core) => Math.floor(core / perBlock) === block).length;
      return near === 0 ? [] : { device: position, path: curve(socket, devices[position]), isPartial: near < perBlock };
    }),
    ...hcaBoxes(device.hcas).map((hca) => ({ device: position, path: curve(devices[position], hca) })),
  ]);
  if (host) links.push(...hcaBoxes(node.hostHcas).map((hca) => ({ path: curve(hca, host) })));
  const height = below([...sockets, ...devices, ...(host ? [host] : [])]) + MARGIN;
  return { height, sockets, cores, devices, hcas, host, links };
}

export function hcasOf(node: ClusterNode): string[] {
  return [...new Set([...node.devices.flatMap(({ hcas }) => hcas), ...node.hostHcas])].sort();
}

export function deviceName({ devices }: ClusterNode, position: number): string {
  const { kind, name, index, file } = devices[position];
  // A Vector Engine goes by its slot, as in vehca.conf.
  if (kind === 've') return `VE ${/\d+$/.exec(file ?? '')?.[0] ?? index}`;
  return `${kind === 'gpu' ? 'GPU' : name} ${index}`;
}
