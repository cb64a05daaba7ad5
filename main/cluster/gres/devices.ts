import { type Device, type Gres, isVectorEngine } from '../model';
import { type GresRecord, MAX_DEVICES, isShared } from './records';

const ANY: never[] = [];

/** An untyped entry takes lines of any type. Otherwise the types must be the same, in case too. */
export function serves(record: GresRecord, { type }: Gres): boolean {
  return type === null || type === record.type;
}

/** The number that a device file ends in: a Vector Engine's slot. */
export function slotOf({ file, index }: Device): number {
  return Number(/\d+$/.exec(file ?? '')?.[0] ?? index);
}

function compareFiles({ file: a }: Device, { file: b }: Device): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (a.length !== b.length && a.replace(/\d+$/, '') === b.replace(/\d+$/, '')) return a.length - b.length;
  return a < b ? -1 : Number(a > b);
}

function deviceOf({ name, type }: Gres, file: string | null, cores: number, record?: GresRecord): Device {
  const kind = name !== 'gpu' ? 'other' : isVectorEngine(record?.type ?? type) ? 've' : 'gpu';
  const ids = record?.cores ?? ANY;
  const near = (ids.at(-1) ?? 0) < cores ? ids : ids.filter((id) => id < cores);
  return { name, type, kind, index: 0, file, cores: near, hcas: ANY };
}

/** The devices of one name: as many as slurm.conf declares, in the order of Gres and then of gres.conf. */
export function devicesOf(entries: Gres[], records: GresRecord[], cores: number, isDetected: boolean): Device[] {
  const devices: Device[] = [];
  for (const entry of entries) {
    if (isShared(entry.name)) continue;
    const end = Math.min(devices.length + entry.count, MAX_DEVICES);
    for (const record of records) {
      if (!serves(record, entry)) continue;
      for (const file of record.files) if (devices.length < end) devices.push(deviceOf(entry, file, cores, record));
    }
    while (entry.name === 'gpu' && devices.length < end) devices.push(deviceOf(entry, null, cores));
  }
  // Only merging with detected GPUs sorts them.
  if (isDetected) devices.sort(compareFiles);
  devices.forEach((device, index) => (device.index = index));
  return devices;
}
