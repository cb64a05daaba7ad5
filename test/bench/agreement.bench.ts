// Whole workloads at their real sizes, which the interpreter cannot take, against the same on a plainer path: a first
// step's gradients against float32 in one process, and a solve against the CPU's.
// Arguments: [DEVICE].
import { spawnSync } from 'node:child_process';
import { joinWorld, type Communicator } from '../../main/compute/collectives';
import type { Device } from '../../main/compute/device';
import { openDevice } from '../../main/compute/devices';
import { inMemory } from '../../main/formats/arrays';
import { Accuracy } from '../../main/workloads/solver/accuracy';
import { dominantBlocks } from '../../main/workloads/solver/benchmark';
import { BlockSolver } from '../../main/workloads/solver/block-solver';
import { StoredBlocks } from '../../main/workloads/solver/stored-blocks';
import { firstSteps, relativeError, trainerFor, worstError } from '../support/training';

// They are for gross faults, such as an index that wraps. The conformance suite bounds the rounding.
const BOUNDS = { float64: 1e-12, float32: 1e-3, tf32: 2e-2, bfloat16: 1e-1 };
const SMALL = ['data.angular_resolution=5.625', 'data.mesh_level=3', 'model.hidden_dim=32', 'model.processor_layers=4'];
const COLUMNS = 5;

type Model = [precision: keyof typeof BOUNDS, ...overrides: string[]];

const chosen = await openDevice(process.argv[2] as 'auto' | undefined);
const { kind, software, memoryBytes } = chosen.info;
const base = ['data.dummy_data=true', ...(kind === 'cpu' || software ? SMALL : [])];

const MODELS: Model[] = [[kind === 'cuda' ? 'tf32' : 'float32']];
if (kind !== 'vulkan') MODELS.push(['bfloat16', 'model.hidden_dim=200']);
if (kind === 'cuda') MODELS.push(['tf32', 'model.hidden_dim=200']);
// Here a table of edges passes 2 GiB in float32, and a block's scratch memory 4 GiB in bfloat16.
const LARGEST: Model = ['bfloat16', 'model.hidden_dim=256', 'data.angular_resolution=0.25'];

function report(name: string, error: number, precision: keyof typeof BOUNDS): void {
  const passed = error < BOUNDS[precision];
  console.log(`| ${name}${passed ? '' : ' FAILED'} | ${error.toPrecision(2)} | ${BOUNDS[precision]} |`);
  if (!passed) process.exitCode = 1;
}

async function on<Result>(choice: string, work: (device: Device) => Result): Promise<Awaited<Result>> {
  const device = await openDevice(choice as 'auto');
  try {
    return await work(device);
  } finally {
    device.close();
  }
}

async function gradientsOf(device: Device, [precision, ...overrides]: Model, links?: Communicator) {
  return firstSteps(await trainerFor(device, { precision, overrides: [...base, ...overrides] }, links), 1).gradients;
}

async function checkTraining(model: Model, links?: Communicator): Promise<void> {
  const actual = await (links ? gradientsOf(chosen, model, links) : on(kind, (device) => gradientsOf(device, model)));
  if (links?.rank) return;
  const [precision, ...overrides] = model;
  const expected = await on(kind === 'cuda' ? kind : 'cpu', (device) => gradientsOf(device, ['float32', ...overrides]));
  const error = worstError(actual, (name) => expected[name]);
  report(`Worst parameter's gradient, ${model.join(' ')}${links ? ', 2 ranks' : ''}`, error, precision);
}

async function checkSolve(blocks: number, size: number): Promise<void> {
  const { diagonal, lower } = dominantBlocks({ systems: 1, blocks, size });
  const matrix = new StoredBlocks(inMemory('diagonal', diagonal), inMemory('lower', lower));
  const rhs = Float64Array.from({ length: matrix.order * COLUMNS }, (_, at) => Math.sin(at));
  const solve = (device: Device) => {
    const solver = new BlockSolver(device, matrix, { columns: COLUMNS, marginals: true });
    solver.load(matrix);
    solver.factor();
    const x = solver.solve(rhs, COLUMNS);
    return { x, residual: new Accuracy(matrix, solver).check(rhs, x, COLUMNS).errors[0], inverse: solver.marginals() };
  };
  const [actual, expected] = [await on(kind, solve), await on('cpu', solve)];
  const errors = [relativeError(actual.x, expected.x), relativeError(actual.inverse, expected.inverse)];
  report(`Solution, marginals and residual, ${blocks} × ${size}`, Math.max(...errors, actual.residual), 'float64');
}

if (process.env.OMPI_COMM_WORLD_RANK) {
  const links = joinWorld(chosen);
  for (const model of MODELS) await checkTraining(model, links);
  links.close();
} else {
  console.log(`| Case on ${chosen.info.name} | Relative error | Bound |\n| --- | --- | --- |`);
  // A fault on a GPU ends its process, so the least tried kernels come last. The CPU is not compared with itself.
  if (kind !== 'cpu' && chosen.info.float64) for (const size of [3, 13, 50]) await checkSolve(1009, size);
  const options = '--allow-run-as-root --oversubscribe --bind-to none -n 2'.split(' ');
  const ranks = spawnSync('mpirun', [...options, process.execPath, process.argv[1], kind], { stdio: 'inherit' });
  if (ranks.error) console.log('| 2 ranks | needs Open MPI | |');
  else if (ranks.status !== 0) process.exitCode = 1;
  for (const model of MODELS.slice(kind === 'cpu' ? 1 : 0)) await checkTraining(model);
  if (kind === 'cuda' && memoryBytes > 64 * 2 ** 30) await checkTraining(LARGEST);
}
chosen.close();
