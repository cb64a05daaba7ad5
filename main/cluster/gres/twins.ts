import type { NodeKind } from './kinds';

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

/** The kind's lines of gres.conf without their node names. Among lines for any node, only the very same are alike. */
function wordingOf({ records }: NodeKind): string {
  const isMixed = records.some(({ nodes }) => !nodes);
  return records.map(({ order, wording }) => (isMixed ? order : wording)).join();
}

/** Large sites have lines for each node that differ from another's only in name and address. One is checked for all. */
export class Twins {
  private readonly known = new Map<string, NodeKind>();

  add(kind: NodeKind): void {
    this.known.set(wordingOf(kind), kind);
  }

  /** Gives `kind` the GRES and devices of a twin that was added. False when there is none. */
  equip(kind: NodeKind): boolean {
    const twin = this.known.get(wordingOf(kind));
    if (!twin || !isEquippedAlike(twin, kind)) return false;
    kind.gres = twin.gres;
    kind.devices = twin.devices;
    return true;
  }
}
