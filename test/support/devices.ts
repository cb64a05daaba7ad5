import { DEVICE_KINDS, findDevices } from '../../main/compute/devices';

/** Every back end, with the reason to skip it on this machine, if there is one. The CPU is never skipped. */
export const BACK_ENDS = DEVICE_KINDS.map((kind) => ({
  kind,
  absent: kind === 'cpu' ? undefined : findDevices(kind).problem,
}));
