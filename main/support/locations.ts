import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This module runs from main/support/ or from a bundle in out/NAME/: both are two folders below the root.
const root = join(dirname(fileURLToPath(import.meta.url)), '..', '..');

// Other programs cannot read inside Electron's archive, so these parts are unpacked beside it.
const unpacked = root.replace(/app\.asar$/, 'app.asar.unpacked');

const PLACES = {
  root,
  native: process.env.SLIPWAY_NATIVE_DIR ?? join(unpacked, 'build', 'native'),
  nativeSources: join(unpacked, 'native'),
  kit: join(unpacked, 'build', 'kit'),
  worker: join(unpacked, 'out', 'worker', 'worker.mjs'),
  parser: join(unpacked, 'out', 'worker', 'parser.mjs'),
  resources: join(unpacked, 'resources'),
};

/** Where a part of the installation is, in a checkout, an npm package or the packaged application. */
export function locate(place: keyof typeof PLACES, ...below: string[]): string {
  return join(PLACES[place], ...below);
}
