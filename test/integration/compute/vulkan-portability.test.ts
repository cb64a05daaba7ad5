import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder, slipway } from '../../support/cli';
import { BACK_ENDS } from '../../support/devices';

const SHADERS = 'native/vulkan/shaders';
const { absent } = BACK_ENDS.find(({ kind }) => kind === 'vulkan');

/** From SPIR-V assembly. An array whose length is a specialisation constant is fitted to the device, and counts as 0. */
function sharedBytes(assembly: string) {
  const values = new Map<string, number>();
  let total = 0;
  for (const [, id, operation, rest] of assembly.matchAll(/(%\w+) = Op(\w+) ?(.*)/g)) {
    const [first, second] = rest.split(' ');
    if (operation === 'Constant') values.set(id, Number(second));
    if (operation === 'TypeBool') values.set(id, 4);
    if (operation === 'TypeFloat' || operation === 'TypeInt') values.set(id, Number(first) / 8);
    if (operation === 'TypeVector') values.set(id, values.get(first) * Number(second));
    if (operation === 'TypeArray') values.set(id, values.get(first) * (values.get(second) ?? 0));
    if (operation === 'TypePointer') values.set(id, values.get(second));
    if (operation === 'Variable' && second === 'Workgroup') total += values.get(first);
  }
  return total;
}

describe.skipIf(absent)(`Vulkan on lesser drivers ${absent ?? ''}`, () => {
  test('no shader needs more than the 16 KiB of shared memory that every device has', () => {
    const options = ['--target-env=vulkan1.1', '-S', '-DBITS=64', '-o', '-'];
    const needs = readdirSync(SHADERS)
      .filter((name) => name.endsWith('.comp'))
      .map((name) => sharedBytes(execFileSync('glslc', [...options, join(SHADERS, name)], { encoding: 'utf8' })));
    expect(Math.max(...needs)).toBeGreaterThan(2 ** 12);
    expect(Math.max(...needs)).toBeLessThanOrEqual(2 ** 14);
  });

  test('a driver that the loader hides by default, as it does MoltenVK, is found', async () => {
    const manifest = join(scratchFolder(), 'driver.json');
    const ICD = { library_path: 'libvulkan_lvp.so', api_version: '1.1.0', is_portability_driver: true };
    writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.1', ICD }));
    const { devices } = (await slipway(['doctor', '--json'], { env: { VK_ICD_FILENAMES: manifest } })).json();
    expect(devices).toContainEqual(expect.objectContaining({ kind: 'vulkan', usable: true }));
  });
});
