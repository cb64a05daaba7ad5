// How long two MPI ranks of one core each wait for their halos in a training step, over shared memory and over TCP.
// Arguments: [key=value …], as for `slipway train`.
import { spawnSync } from 'node:child_process';
import { joinWorld } from '../../main/compute/collectives';
import { openDevice } from '../../main/compute/devices';
import { median } from '../../main/compute/milliseconds';
import type { Plan } from '../../main/compute/planner/plan';
import { trainerFor } from '../support/training';

const MODEL = ['data.angular_resolution=2', 'data.mesh_level=5', 'model.processor_layers=6', 'data.dummy_data=true'];
const LINKS = { 'Shared memory': 'self,vader', 'TCP on loopback': 'self,tcp' };
const REPEATS = 7;

/** The time that the step spends in starting halo exchanges and waiting for them. */
function haloMs({ dispatches }: Plan, times: number[]): number {
  const requests = new Set(
    dispatches.flatMap(({ operation, outputs }) => (operation === 'allToAll' ? outputs[1] : [])),
  );
  return dispatches.reduce((sum, { outputs }, index) => sum + (requests.has(outputs[1]) ? times[index] : 0), 0);
}

async function timeRank(overrides: string[]): Promise<void> {
  const device = await openDevice('cpu', { threads: 1 });
  const links = joinWorld(device);
  const trainer = await trainerFor(device, { overrides }, links);
  trainer.step(0, 1e-4);
  const program = trainer.compileStep();
  const mean = (ms: number): number => links.allGatherHost([ms]).reduce((sum, each) => sum + each) / links.size;
  const waiting = Array.from({ length: REPEATS }, () => mean(haloMs(program.plan, program.profile())));
  const cells = [mean(median(program.time(REPEATS))), median(waiting)].map((ms) => ms.toFixed(1));
  if (links.rank === 0) console.log(cells.join(' | '));
  links.close();
  device.close();
}

const overrides = process.argv.slice(2);
if (process.env.OMPI_COMM_WORLD_RANK) {
  await timeRank([...MODEL, ...overrides]);
} else {
  console.log('| Link | Step (ms) | Of which halos (ms) |\n| --- | --- | --- |');
  for (const [link, transports] of Object.entries(LINKS)) {
    const options = `--allow-run-as-root --oversubscribe --mca btl ${transports} --mca btl_tcp_if_include lo -n 2`;
    const command = [...options.split(' '), process.execPath, process.argv[1], ...overrides];
    const { status, stdout } = spawnSync('mpirun', command, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
    console.log(`| ${link} | ${status === 0 ? stdout.trim() : 'needs Open MPI | '} |`);
  }
}
