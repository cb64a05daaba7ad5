import type { Checking } from '../diagnostic';
import type { NodeKind } from './kinds';
import type { GresRecord } from './records';

const SHAPE_KEYS = ['sockets', 'coresPerSocket', 'threadsPerCore', 'state'] as const;

function isEquippedAlike(a: NodeKind, b: NodeKind): boolean {
  return (
    a.line.gres === b.line.gres &&
    a.line.stated === b.line.stated &&
    a.gresFile === b.gresFile &&
    a.vehcaFile === b.vehcaFile &&
    SHAPE_KEYS.every((key) => a.line.shape[key] === b.line.shape[key])
  );
}

/** Large sites have lines for each node that differ from another's only in name and address. One is checked for all. */
export class Twins {
  private readonly known = new Map<string, NodeKind>();
  private readonly wordings = new Map<GresRecord[], string>();

  constructor(private readonly checking: Checking) {}

  add(kind: NodeKind): void {
    this.known.set(this.wordingOf(kind), kind);
  }

  /** Gives `kind` the GRES and devices of a twin that was added. False when there is none. */
  equip(kind: NodeKind): boolean {
    const twin = this.known.get(this.wordingOf(kind));
    if (!twin || !isEquippedAlike(twin, kind)) return false;
    [kind.gres, kind.devices] = [twin.gres, twin.devices];
    if (kind.records === twin.records) return true;
    this.checking.budget.spend(twin.devices.length * (1 + twin.records.length / 32));
    kind.devices = twin.devices.map((device) => ({
      ...device,
      source: kind.records[twin.records.findIndex(({ source }) => source === device.source)]?.source,
    }));
    return true;
  }

  /** The kind's lines of gres.conf without their node names. Among lines for any node, only the very same are alike. */
  private wordingOf({ records }: NodeKind): string {
    const isMixed = records.some(({ nodes }) => !nodes);
    const words = ({ order, statement: { file, pairs, to } }: GresRecord): string | number =>
      isMixed ? order : this.checking.files[file].slice(pairs[0].to, to);
    const wording = this.wordings.get(records) ?? records.map(words).join('\0');
    this.wordings.set(records, wording);
    return wording;
  }
}
