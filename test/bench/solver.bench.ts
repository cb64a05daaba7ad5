// Factor and solve in float64, with one right-hand side, beside BLASFEO and LAPACK or beside cuDSS.
// Arguments: [DEVICE [BLOCKSxSIZE …]]. Slipway's times are medians; the CPU peers report their best.
import { openDevice } from '../../main/compute/devices';
import { benchmarkSolver } from '../../main/workloads/solver/benchmark';
import { SOLVER_DEVICES } from '../../main/workloads/solver/cost';
import { openPeer } from './solver-peers';

const ODD = ['50021x3', '20011x6', '10007x13', '4099x27', '1009x50'];
const SIZES = {
  cpu: ['50x4', '65536x4', '32768x8', '16384x16', '8192x32', '1024x64', '256x128', '64x256', ...ODD],
  gpu: ['50x4', '512x32', '65536x4', '32768x8', '16384x16', '8192x32', '4096x64', '2048x128', '1024x256', ...ODD],
};

const [choice = 'auto', ...asked] = process.argv.slice(2);
const probe = await openDevice(choice as 'auto', { precision: 'float64', kinds: SOLVER_DEVICES });
const { kind, name } = probe.info;
probe.close();
const peer = openPeer(kind);
const figure = (value: number) => String(Number(value.toPrecision(3)));

console.log(`Milliseconds on ${name}. Memory is what is held beyond the dense blocks, as a multiple of them.\n`);
for (const [index, sizes] of (asked.length > 0 ? asked : SIZES[kind === 'cpu' ? 'cpu' : 'gpu']).entries()) {
  const [blocks, size] = sizes.split('x').map(Number);
  const device = await openDevice(kind as 'cpu');
  const ours = benchmarkSolver(device, { systems: 1, blocks, size });
  device.close();
  const total = ours.factorMs + ours.solveMs;
  const theirs = Object.entries(peer?.(blocks, size) ?? {});
  const row = {
    'N × n': `${blocks} × ${size}`,
    Factor: figure(ours.factorMs),
    Solve: figure(ours.solveMs),
    Both: figure(total),
    ...Object.fromEntries(theirs.map(([method, time]) => [method, figure(time)])),
    ...(peer && { Ratio: `${(Math.min(...theirs.map(([, time]) => time)) / total).toFixed(1)}×` }),
    Memory: (ours.workingBytes / ours.inputBytes).toFixed(2),
    'Backward error': ours.backwardError.toExponential(0),
  };
  if (index === 0) console.log(`| ${Object.keys(row).join(' | ')} |\n|${'---|'.repeat(Object.keys(row).length)}`);
  console.log(`| ${Object.values(row).join(' | ')} |`);
}
