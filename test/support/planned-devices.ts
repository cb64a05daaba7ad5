import type { DeviceInfo } from '../../main/compute/device';
import { ReferenceDevice } from '../../main/compute/reference/device';

const { info } = new ReferenceDevice();

/** For tests that only plan. */
export const H100: DeviceInfo = {
  ...info,
  kind: 'cuda',
  name: 'H100',
  memoryBytes: 78 * 2 ** 30,
  processors: 132,
  computeCapability: 90,
  sharedMemoryBytes: 232_448,
  kernels: [...info.kernels, 'mlp', 'mlpGradient', 'project', 'projectGradient', 'adam'],
};
