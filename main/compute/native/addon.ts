import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describeError, UserError } from '../../support/errors';
import { locate } from '../../support/locations';
import type { DeviceInfo, DeviceKind } from '../device';
import type { EncodedSchedule } from './encode';

export type NativeInfo = Omit<DeviceInfo, 'kind' | 'ordinal'>;

/** The class in native/addon/binding.cc. Buffers and recordings are numbers. */
export interface Backend {
  info(): NativeInfo;
  allocate(bytes: number): number;
  address(buffer: number): bigint;
  write(buffer: number, byteOffset: number, from: Uint8Array): void;
  read(buffer: number, byteOffset: number, to: Uint8Array): void;
  record(schedule: EncodedSchedule): number;
  launch(recording: number): void;
  run(recording: number, times: number): void;
  time(recording: number, repeats: number): number[];
  profile(recording: number): number[];
  synchronize(): void;
  fork(): bigint;
  join(): void;
  /** A buffer lives on while a recording uses it. */
  free(bufferOrRecording: number): void;
  close(): void;
}

export interface BackendModule {
  listDevices(): NativeInfo[];
  Device: new (ordinal: number, threads: number) => Backend;
}

const NEEDS: Record<DeviceKind | 'comm', string> = {
  cpu: 'a C++ compiler and CMake',
  cuda: 'the CUDA toolkit',
  vulkan: 'the Vulkan headers and glslc',
  comm: 'MPI with its mpicxx',
};

export const modulePath = (name: keyof typeof NEEDS): string => locate('native', `slipway-${name}.node`);

export function loadModule<Module = BackendModule>(name: keyof typeof NEEDS): Module {
  const path = modulePath(name);
  if (process.platform === 'win32') throw new UserError(`Windows has no ${name} module. Run workloads on a host.`);
  if (!existsSync(path)) {
    throw new UserError(`This installation has no ${name} module. Building it needs ${NEEDS[name]}.`);
  }
  try {
    return createRequire(import.meta.url)(path) as Module;
  } catch (error) {
    throw new UserError(`The ${name} module does not load on this machine: ${describeError(error)}`);
  }
}
