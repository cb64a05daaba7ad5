import fc from 'fast-check';
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { analyse } from '../../../main/cluster/analyse';
import { assignCores, assignHcas } from '../../../main/cluster/assign';
import { fixAll } from '../../../main/cluster/fix';
import { openFolder, saveFiles } from '../../../main/cluster/folder';
import { generateFiles } from '../../../main/cluster/generate/files';
import { TEMPLATES } from '../../../main/cluster/generate/templates';
import { RELEASES } from '../../../main/cluster/release';
import { scratchFolder } from '../../support/cli';
import { NODE, errors, found, site } from './site';

const generated = (group) =>
  generateFiles({ name: 'c', controller: 'head', confDir: '/etc/slurm', groups: [group] }, '');

describe('fixes', () => {
  it('upgrade an old site and change nothing else', () => {
    const old =
      `SelectType = select/cons_res  # why\r\nFastSchedule=2\r\nCacheGroups=0\r\n` +
      `${NODE}G Gres=gpu:1\r\n#GresTypes`;
    const files = site(old, {
      'cgroup.conf': 'CgroupAutomount=yes\nConstrainDevices=yes\nTaskAffinity=yes\n',
      'gres.conf': 'Name=gpu File=/dev/nvidia0 CPUs=0-1,8-9\n',
    });
    const fixed = fixAll(files).files;
    expect(fixed).toEqual({
      'slurm.conf': `${files['slurm.conf']}GresTypes=gpu\r\n`
        .replace('cons_res', 'cons_tres')
        .replace('FastSchedule=2\r\nCacheGroups=0', 'SlurmdParameters=config_overrides')
        .replace('1000G', '1024000')
        .replace('task/cgroup', 'task/cgroup,task/affinity'),
      'cgroup.conf': 'ConstrainDevices=yes\n',
      'gres.conf': 'Name=gpu File=/dev/nvidia0 Cores=0-3\n',
    });
    expect(errors(fixed)).toEqual([]);
  });

  it('leave a disagreement for the user to settle', () => {
    const files = site(`${NODE} Gres=gpu:4`, { 'gres.conf': 'Name=gpu File=/dev/nvidia[0-2]' });
    expect(fixAll(files).files).toEqual(files);
  });
});

describe('assignment', () => {
  it('splits only the line of the device', () => {
    const files = site(`${NODE} Gres=gpu:3`, { 'gres.conf': '# top\nname=gpu  Count=3 File=/dev/nvidia[0-2] # all\n' });
    const [kind] = analyse(files).kinds;
    expect(assignCores(files, kind, kind.devices[2], '4-7')['gres.conf']).toBe(
      '# top\nname=gpu  Count=2 File=/dev/nvidia[0-1]\nname=gpu  Count=1 File=/dev/nvidia2 Cores=4-7 # all\n',
    );
    expect(() => assignCores(files, kind, kind.devices[2], '4-8')).toThrow('0-7');
  });

  it('changes one device and no other, in any order', () => {
    const step = fc.record({
      device: fc.nat(7),
      cores: fc.subarray([0, 1, 2, 23]),
      hcas: fc.shuffledSubarray(['a:1', 'b:1']),
    });
    const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      let files = generated(TEMPLATES['a300-8'].group);
      const devices = () => analyse(files).kinds[0].devices.map(({ cores, hcas }) => ({ cores, hcas }));
      const expected = devices();
      for (const { device, cores, hcas } of steps) {
        const [kind] = analyse(files).kinds;
        files = assignHcas(assignCores(files, kind, kind.devices[device], cores), kind, kind.devices[device], hcas);
        expected[device] = { cores, hcas };
      }
      expect(devices()).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

it.each(Object.entries(TEMPLATES))('the %s template is clean on every release', (_, { group }) => {
  const problems = RELEASES.flatMap((release) => found(generated(group), release));
  expect(problems.filter((problem) => !problem.includes('ve-renumbered'))).toEqual([]);
});

it.each(readdirSync('resources/example/clusters'))('the example %s is clean', async (name) => {
  expect(found((await openFolder(join('resources/example/clusters', name))).files)).toEqual([]);
});

describe('saving', () => {
  it('keeps the bytes of other lines, whatever their encoding', async () => {
    const dir = scratchFolder();
    const bytes = (wait) => Buffer.from(`\xEF\xBB\xBF# caf\xE9\r\nKillWait=${wait}\n# caf\xE8`, 'latin1');
    writeFileSync(join(dir, 'slurm.conf'), bytes(1));
    const folder = await openFolder(dir);
    await saveFiles({ ...folder, files: { 'slurm.conf': folder.files['slurm.conf'].replace('=1', '=2') } });
    expect(readFileSync(join(dir, 'slurm.conf'))).toEqual(bytes(2));
  });

  it('writes nothing when one file has changed, or lies outside the folder', async () => {
    const dir = scratchFolder();
    writeFileSync(join(dir, 'slurm.conf'), 'old');
    const folder = await openFolder(dir);
    writeFileSync(join(dir, 'slurm.conf'), 'newer');
    await expect(saveFiles({ ...folder, files: { 'gres.conf': '', 'slurm.conf': '' } })).rejects.toThrow(
      'changed on disk',
    );
    const inner = { ...folder, dir: join(dir, 'inner'), files: { '../gres.conf': '' } };
    await expect(saveFiles(inner)).rejects.toThrow('outside');
    expect(existsSync(join(dir, 'gres.conf'))).toBe(false);
  });
});

const sites = process.env.SLIPWAY_TEST_DATA && join(process.env.SLIPWAY_TEST_DATA, 'slurm', 'sites');

it.skipIf(!sites)('real sites round-trip, and fixing them adds no error (needs SLIPWAY_TEST_DATA)', async () => {
  for (const name of readdirSync(sites!)) {
    const dir = scratchFolder();
    cpSync(join(sites!, name), dir, { recursive: true });
    const folder = await openFolder(dir);
    await saveFiles(folder);
    expect((await openFolder(dir)).revisions, name).toEqual(folder.revisions);
    const codes = (files) => errors(files).map((error) => error.split(' ')[2]);
    const { files, remaining } = fixAll(folder.files);
    expect(codes(folder.files), name).toEqual(expect.arrayContaining(codes(files)));
    expect(
      remaining.filter(({ fix }) => fix?.safe),
      name,
    ).toEqual([]);
  }
});
