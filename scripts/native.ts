import { availableParallelism } from 'node:os';
import { UserError } from '../main/support/errors';
import { run } from './process';
import { whenStale } from './stamp';
import { FOR_OPTIONAL_MODULES, TO_BUILD, ensureSystemPackages, missingPackages } from './system-packages';

/** The variables that CMakeLists.txt reads. */
const SETTINGS = /^SLIPWAY_(MODULES|BUILD_ISAS|CUDA_ARCHS|SANITIZE)$|^(CUDA_HOME|VULKAN_SDK)$/;

/** Builds each module whose tools are found, and builds again when another tool appears. */
async function buildModules(): Promise<void> {
  ensureSystemPackages(TO_BUILD);
  const variables = Object.entries(process.env).filter(([name]) => SETTINGS.test(name));
  const settings = [variables.sort(), missingPackages(FOR_OPTIONAL_MODULES)];
  await whenStale('build/native', { inputs: ['native', 'CMakeLists.txt'], settings }, () => {
    const options = ['--out', 'build/cmake', '--log-level', 'warn'];
    try {
      run('cmake-js', ['configure', ...options], { stdio: ['ignore', 'ignore', 'inherit'] });
      run('cmake-js', ['build', '--parallel', String(availableParallelism()), ...options]);
    } catch {
      throw new UserError('The native build failed. To leave out the GPU and MPI modules, set SLIPWAY_MODULES=cpu.');
    }
  });
}

/** Clusters, jobs and remote runs need no native module, so only on Linux does the lack of one stop a build. */
export async function buildNative(): Promise<void> {
  if (process.platform === 'linux') return buildModules();
  if (process.platform === 'win32') return console.error('Windows has no native modules: workloads run over SSH.');
  await buildModules().catch(() => {
    console.error("The native modules did not build, so workloads run over SSH. They need Xcode's tools and CMake.");
  });
}
