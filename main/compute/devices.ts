import { availableParallelism } from 'node:os';
import { describeError, UserError } from '../support/errors';
import type { DeviceInfo, DeviceKind } from './device';
import type { Precision } from './dtype';
import { loadModule } from './native/addon';
import { completeInfo, NativeDevice } from './native/device';
import { firstFailure } from './self-check';

/** Fastest first. Nothing is chosen by timing, so that a run repeats bit for bit. */
export const DEVICE_KINDS: readonly DeviceKind[] = ['cuda', 'vulkan', 'cpu'];

export interface DeviceOptions {
  /** By default OMP_NUM_THREADS, or else every core that this process may use. */
  threads?: number;
  /** `auto` passes over devices that lack it. */
  precision?: Precision;
  /** Those that `auto` tries, in order. By default all. */
  kinds?: readonly DeviceKind[];
}

export const defaultThreads = (): number => parseInt(process.env.OMP_NUM_THREADS ?? '') || availableParallelism();

/** Ranks on one node take its GPUs in turn. */
function launcherLocalRank(): number {
  const { OMPI_COMM_WORLD_LOCAL_RANK, MPI_LOCALRANKID, SLURM_LOCALID } = process.env;
  return parseInt(OMPI_COMM_WORLD_LOCAL_RANK ?? MPI_LOCALRANKID ?? SLURM_LOCALID ?? '') || 0;
}

/** The devices of one kind, neither opened nor checked, or else why there are none. */
export function findDevices(kind: DeviceKind): { devices: DeviceInfo[]; problem?: string } {
  try {
    const devices = loadModule(kind)
      .listDevices()
      .map((info, ordinal) => completeInfo(kind, ordinal, info));
    return devices.length > 0 ? { devices } : { devices, problem: `No ${kind} device was found.` };
  } catch (error) {
    return { devices: [], problem: describeError(error) };
  }
}

async function openChecked(kind: DeviceKind, allowSoftware: boolean, options: DeviceOptions): Promise<NativeDevice> {
  const { devices, problem } = findDevices(kind);
  const hardware = devices.filter(({ software }) => !software);
  const candidates = hardware.length > 0 || !allowSoftware ? hardware : devices;
  if (candidates.length === 0) throw new UserError(problem ?? 'It has only a software device.');
  const { ordinal, name, float64 } = candidates[launcherLocalRank() % candidates.length];
  if (options.precision === 'float64' && !float64) throw new UserError(`${name} has no float64.`);

  const device = new NativeDevice(kind, ordinal, options.threads ?? defaultThreads());
  const failure = await firstFailure(kind, device);
  if (!failure) return device.forgetPeak();
  device.close();
  throw new UserError(`${name} failed its self-check at "${failure.name}": ${failure.detail}.`);
}

/** Opens a device that has computed right answers. `auto` is the fastest such, and never a software GPU. */
export async function openDevice(
  choice: DeviceKind | 'auto' = 'auto',
  options: DeviceOptions = {},
): Promise<NativeDevice> {
  let problem = '';
  for (const kind of choice === 'auto' ? (options.kinds ?? DEVICE_KINDS) : [choice]) {
    try {
      return await openChecked(kind, choice !== 'auto', options);
    } catch (error) {
      problem = `The ${kind} device cannot be used. ${describeError(error)}`;
    }
  }
  throw new UserError(`${problem} "slipway doctor" lists the devices that work.`);
}

/** A fault in the kernels that only wide blocks use must not cost anything else its GPU, so they are checked apart. */
export async function requireKernelsFor(device: NativeDevice, width: number, precision: Precision): Promise<void> {
  if (device.info.kind !== 'cuda' || width <= 128) return;
  const failure = await firstFailure('cuda', device, { scope: `wide ${precision}` });
  device.forgetPeak();
  if (!failure) return;
  throw new UserError(
    `${device.info.name} failed its self-check at "${failure.name}": ${failure.detail}. ` +
      'Use another precision, or a hidden size of at most 128.',
  );
}
