// The whole conformance suite and 200 random cases on every device, for machines that cannot run the tests.
// Arguments: [DEVICE …].
import type { ConformanceCase } from '../../main/compute/conformance/case';
import { checkCase } from '../../main/compute/conformance/check';
import type { DeviceKind } from '../../main/compute/device';
import { defaultThreads, DEVICE_KINDS, findDevices } from '../../main/compute/devices';
import { NativeDevice } from '../../main/compute/native/device';
import { selfCheck } from '../../main/compute/self-check';
import { formatDuration } from '../../main/support/units';
import { randomCase } from '../support/random-cases';
import { randomProgram } from '../support/random-programs';

const programs = Array.from({ length: 100 }, (_, seed): ConformanceCase => ({
  name: `random program ${seed}`,
  build(graph) {
    const program = randomProgram(seed, 60);
    graph.nodes.push(...program.graph.nodes);
    return program.results;
  },
}));

const random = [...programs, ...programs.map((_, seed) => randomCase(seed))];

console.log('| Device | Passed | Skipped | Failed | Time |\n| --- | --- | --- | --- | --- |');
for (const kind of process.argv.length > 2 ? (process.argv.slice(2) as DeviceKind[]) : DEVICE_KINDS) {
  const { devices, problem } = findDevices(kind);
  if (problem) console.log(`| ${kind}: ${problem} | | | | |`);
  for (const { ordinal, name } of devices) {
    const [device, start] = [new NativeDevice(kind, ordinal, defaultThreads()), performance.now()];
    const results = [...(await selfCheck(device, 'all')), ...random.map((each) => checkCase(device, each))];
    const groups = ['passed', 'skipped', 'failed'].map((wanted) => results.filter(({ outcome }) => outcome === wanted));
    const counts = groups.map(({ length }) => length).join(' | ');
    console.log(`| ${name} (${kind}) | ${counts} | ${formatDuration(performance.now() - start)} |`);
    for (const failure of groups[2]) console.error(`${failure.name}: ${failure.detail}`);
    if (groups[2].length > 0) process.exitCode = 1;
    device.close();
  }
}
