import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { UserError } from '../main/support/errors';
import { outputOf, run } from './process';

/** A Debian package, and a program, shared library or file that shows its content is present, however it came. */
type Need = [debianPackage: string, evidence: string];

export const TO_BUILD: Need[] = [
  ['g++', 'c++'],
  ['make', 'make'],
  ['cmake', 'cmake'],
];

export const TO_OPEN_WINDOW: Need[] = [
  ['libgtk-3-0', 'libgtk-3.so.0'],
  ['libnss3', 'libnss3.so'],
  ['libasound2', 'libasound.so.2'],
  ['libgbm1', 'libgbm.so.1'],
  ['libxss1', 'libXss.so.1'],
  ['fonts-dejavu-core', '/usr/share/fonts'],
];

const FOR_MPI_AND_VULKAN: Need[] = [
  ['libopenmpi-dev', 'libmpi.so'],
  ['libvulkan-dev', '/usr/include/vulkan/vulkan.h'],
  ['glslc', 'glslc'],
];

/** Never installed for a build: each is used where it is found. */
export const FOR_OPTIONAL_MODULES: Need[] = [
  ...FOR_MPI_AND_VULKAN,
  ['mpich', 'mpicxx'],
  ['nvidia-cuda-toolkit', 'nvcc'],
];

export const TO_TEST: Need[] = [
  ...FOR_MPI_AND_VULKAN,
  ['xvfb', 'xvfb-run'],
  ['xauth', 'xauth'],
  ['slurm-wlm', 'slurmctld'],
  ['munge', 'munged'],
  ['openssh-server', 'sshd'],
  ['openssh-client', 'ssh'],
  ['openmpi-bin', 'mpirun'],
  ['mesa-vulkan-drivers', 'libvulkan_lvp.so'],
  ['vulkan-validationlayers', '/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json'],
  ['clang-format', 'clang-format'],
  ['shellcheck', 'shellcheck'],
  ['procps', 'ps'],
];

export const TO_TEST_WINDOWS: Need[] = [
  ['wine', 'wine'],
  ['wine64', 'wineserver'],
];

function onPath(program: string): boolean {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.some((folder) => existsSync(join(folder, program)));
}

export function missingPackages(needs: Need[]): string[] {
  const libraries = outputOf('/sbin/ldconfig', ['-p']) ?? '';
  const present = (evidence: string): boolean => {
    if (evidence.startsWith('/')) return existsSync(evidence);
    return evidence.includes('.so') ? libraries.includes(`\t${evidence} `) : onPath(evidence);
  };
  return needs.filter(([, evidence]) => !present(evidence)).map(([name]) => name);
}

/** Ubuntu 24.04 and Debian 13 renamed some libraries when time_t grew to 64 bits. */
function currentName(name: string): string {
  return name.startsWith('lib') && outputOf('apt-cache', ['show', `${name}t64`]) ? `${name}t64` : name;
}

/** Lists what is missing, then installs it with apt, or says exactly what to install. */
export function ensureSystemPackages(needs: Need[]): void {
  const missing = process.platform === 'linux' ? missingPackages(needs) : [];
  if (missing.length === 0) return;
  console.error(`Missing system packages: ${missing.join(' ')}`);
  if (!onPath('apt-get')) {
    throw new UserError("There is no apt here. Install your distribution's forms of those Debian packages.");
  }
  const root = process.getuid?.() === 0;
  if (!root && spawnSync('sudo', process.stdin.isTTY ? ['true'] : ['-n', 'true'], { stdio: 'inherit' }).status !== 0) {
    throw new UserError(`Ask an administrator to run: apt-get install ${missing.map(currentName).join(' ')}`);
  }
  const apt = (...args: string[]): void =>
    run(root ? 'env' : 'sudo', ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args]);
  apt('update');
  apt('install', '--yes', '--no-install-recommends', ...missing.map(currentName));
}
