// The perceptron kernels under load, for machines that cannot run the tests: random blocks against the interpreter,
// and blocks that fill the device against their expansions and against a second run.
// Arguments: [DEVICE].
import { checkCase, worstError } from '../../main/compute/conformance/check';
import type { DeviceKind } from '../../main/compute/device';
import { defaultThreads, findDevices } from '../../main/compute/devices';
import { NativeDevice } from '../../main/compute/native/device';
import { largeCases, runnerOf } from '../support/block-results';
import { randomBlock } from '../support/random-blocks';

const kind = (process.argv[2] ?? (findDevices('cuda').problem ? 'cpu' : 'cuda')) as DeviceKind;
const open = () => new NativeDevice(kind, 0, defaultThreads());

console.log(`| Case on ${kind} | Error against the expansion | Against a second run |\n| --- | --- | --- |`);
for (const each of largeCases(kind)) {
  const run = runnerOf(each);
  const [first, ...others] = [true, false, true].map((fuse) => run(open(), fuse).values);
  const [error, drift] = others.map((other) => Math.max(...first.map((own, at) => worstError(own, other[at]).error)));
  const passed = error < each.tolerance! && drift === 0;
  console.log(`| ${each.name}${passed ? '' : ' FAILED'} | ${error.toPrecision(2)} | ${drift} |`);
  if (!passed) process.exitCode = 1;
}

const device = open();
const results = Array.from({ length: 40 }, (_, seed) => checkCase(device, randomBlock(seed)));
device.close();
const failures = results.filter(({ outcome }) => outcome === 'failed');
console.log(`\n${results.length - failures.length} of ${results.length} random blocks pass.`);
for (const { name, detail } of failures) console.error(`${name}: ${detail}`);
if (failures.length > 0) process.exitCode = 1;
