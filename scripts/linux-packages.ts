import { chmodSync, cpSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { description, version } from '../package.json';
import { outputOf, run } from './process';

const TREE = 'dist/tree';

// Each library has two names, since Ubuntu 24.04 and Debian 13 renamed some.
const DEPENDS = 'libgtk-3-0 | libgtk-3-0t64, libasound2 | libasound2t64, libnss3, libgbm1, libxss1';

function place(path: string): string {
  mkdirSync(dirname(join(TREE, path)), { recursive: true });
  return join(TREE, path);
}

function debianPackage(architecture: string): void {
  // Where users may not create namespaces, Chromium's sandbox needs this helper to be setuid.
  chmodSync(place('opt/slipway/chrome-sandbox'), 0o4755);
  symlinkSync('/opt/slipway/slipway', place('usr/bin/slipway'));
  cpSync('resources/linux/slipway.desktop', place('usr/share/applications/slipway.desktop'));
  cpSync('resources/icon.svg', place('usr/share/icons/hicolor/scalable/apps/slipway.svg'));
  cpSync('resources/icon.png', place('usr/share/icons/hicolor/512x512/apps/slipway.png'));
  cpSync('LICENSE', place('usr/share/doc/slipway/copyright'));
  const control = {
    Package: 'slipway',
    Version: version,
    Architecture: architecture,
    Maintainer: 'The Slipway project',
    Section: 'science',
    Priority: 'optional',
    Depends: DEPENDS,
    Suggests: 'openssh-client, openmpi-bin, libvulkan1',
    Description: description,
  };
  const fields = Object.entries(control).map(([name, value]) => `${name}: ${value}\n`);
  writeFileSync(place('DEBIAN/control'), fields.join(''));
  run('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z6', '--build', TREE, 'dist']);
}

/** An archive and, where dpkg is, a .deb of the unpacked application. Neither needs a download. */
export function linuxPackages(unpacked: string): void {
  renameSync(unpacked, place('opt/slipway'));
  run('chmod', ['-R', 'u+w,go=rX', TREE]);
  const archive = `dist/slipway-${version}-linux-${process.arch}.tar.gz`;
  run('tar', ['--owner=0', '--group=0', '-czf', archive, '-C', join(TREE, 'opt'), 'slipway']);
  const architecture = outputOf('dpkg', ['--print-architecture'])?.trim();
  if (architecture) debianPackage(architecture);
  else console.error('dpkg is not installed, so there is no .deb.');
  rmSync(TREE, { recursive: true });
}
