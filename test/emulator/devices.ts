import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { loadModule } from '../../main/compute/native/addon';
import { NativeDevice } from '../../main/compute/native/device';

/** The devices of backend.cc. */
export const CHIPS = {
  H100: { build: 'hopper', ordinal: 0 },
  A100: { build: 'ampere', ordinal: 0 },
  A10: { build: 'ampere', ordinal: 1 },
};

export function emulatorFor(chip: keyof typeof CHIPS) {
  return createRequire(import.meta.url)(resolve('build/emulator', CHIPS[chip].build, 'slipway-cuda.node'));
}

/** A device for the running test. */
export function openEmulated(chip: keyof typeof CHIPS): NativeDevice {
  vi.mocked(loadModule).mockReturnValueOnce(emulatorFor(chip));
  const device = new NativeDevice('cuda', CHIPS[chip].ordinal);
  onTestFinished(() => device.close());
  return device;
}
