import { resolve } from 'node:path';
import { outputOf, run } from './process';
import { TARGETS } from './tasks/build';

const SANITIZERS = [
  { flags: 'address,undefined', runtime: 'libasan.so' },
  { flags: 'thread', runtime: 'libtsan.so' },
];

/** Runs the conformance suite and random programs on CPU modules built with each sanitizer. Any report fails. */
export async function sanitize(): Promise<void> {
  await TARGETS.bench(['devices']);
  for (const { flags, runtime } of SANITIZERS) {
    const folder = resolve('build', runtime.replace(/^lib|\.so$/g, ''));
    const env = { ...process.env, SLIPWAY_SANITIZE: flags, SLIPWAY_MODULES: 'cpu', SLIPWAY_NATIVE_DIR: folder };
    run('cmake-js', ['reconfigure', '--out', folder, '--log-level', 'warn'], { env });
    run('cmake-js', ['build', '--parallel', '2', '--out', folder, '--log-level', 'warn'], { env });

    // Node is not instrumented, so the runtime is preloaded, and the C++ library with it for exceptions.
    const libraries = [runtime, 'libstdc++.so'].map((name) => outputOf('c++', [`-print-file-name=${name}`])?.trim());
    const options = {
      ASAN_OPTIONS: 'detect_leaks=0',
      TSAN_OPTIONS: 'halt_on_error=1:ignore_noninstrumented_modules=1',
    };
    run(process.execPath, ['out/bench/devices.js', 'cpu'], {
      env: { ...env, ...options, LD_PRELOAD: libraries.join(' '), OMP_NUM_THREADS: '4' },
    });
  }
}
