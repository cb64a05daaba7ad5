import type { DeviceInfo, DeviceKind } from '../../compute/device';
import { defaultThreads, DEVICE_KINDS, findDevices } from '../../compute/devices';
import { NativeDevice } from '../../compute/native/device';
import { firstFailure } from '../../compute/self-check';
import { describeError } from '../../support/errors';

/** A device, or, with the name "none", a kind of device that is absent. */
export interface DeviceReport extends Partial<Omit<DeviceInfo, 'kernels'>> {
  kind: DeviceKind;
  name: string;
  usable: boolean;
  problem?: string;
  /** Whether `--device auto` takes it. */
  auto: boolean;
}

async function examine(
  kind: DeviceKind,
  { ordinal, name }: DeviceInfo,
  all: boolean,
  threads: number,
): Promise<DeviceReport> {
  let device: NativeDevice | undefined;
  try {
    device = new NativeDevice(kind, ordinal, threads);
    const { memoryBytes, float64, software, processors, computeCapability } = device.info;
    const failure = await firstFailure(kind, device, { afresh: true, scope: all ? 'all' : 'quick' });
    const problem = failure && `It failed "${failure.name}": ${failure.detail}.`;
    const facts = { ordinal, memoryBytes, float64, software, processors, computeCapability };
    return { kind, name, usable: !failure, problem, auto: false, ...facts };
  } catch (error) {
    return { kind, name, ordinal, usable: false, problem: describeError(error), auto: false };
  } finally {
    device?.close();
  }
}

/** Every device, checked afresh: with the quick conformance cases, or with `all`. */
export async function reportDevices(all: boolean, threads = defaultThreads()): Promise<DeviceReport[]> {
  const reports: DeviceReport[] = [];
  for (const kind of DEVICE_KINDS) {
    const { devices, problem } = findDevices(kind);
    if (problem) reports.push({ kind, name: 'none', usable: false, problem, auto: false });
    for (const info of devices) reports.push(await examine(kind, info, all, threads));
  }
  const chosen = reports.find(({ usable, software }) => usable && !software);
  return reports.map((report) => ({ ...report, auto: report === chosen }));
}
