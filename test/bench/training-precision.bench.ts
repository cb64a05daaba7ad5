// How closely the reduced precisions follow float32's loss curve, from the same weights and samples.
// Arguments: [STEPS [PRECISION,… [key=value …]]], where the first precision is the reference.
// By default a GPU trains the full-size model, and a CPU a small one.
import { openDevice } from '../../main/compute/devices';
import { mean } from '../../main/workloads/graphcast/statistics';
import { trainerFor } from '../support/training';

const SMALL = ['data.angular_resolution=5.625', 'data.mesh_level=3', 'model.hidden_dim=32', 'model.processor_layers=4'];
const WINDOWS = 6;

const [count = '300', precisions = 'float32,tf32,bfloat16', ...given] = process.argv.slice(2);
const steps = Number(count);
const span = Math.ceil(steps / WINDOWS);
const windows = (losses: number[]) =>
  Array.from({ length: WINDOWS }, (_, at) => mean(losses.slice(at * span, (at + 1) * span)));

const ends = Array.from({ length: WINDOWS }, (_, at) => `To step ${Math.min(steps, (at + 1) * span)}`);
console.log(`| Mean loss | ${ends.join(' | ')} | Largest gap |\n|${' --- |'.repeat(WINDOWS + 2)}`);
let reference: number[] | undefined;
for (const precision of precisions.split(',')) {
  const device = await openDevice();
  const overrides = [...(device.info.kind === 'cpu' ? SMALL : []), ...given];
  const trainer = await trainerFor(device, { precision, overrides });
  const means = windows(
    Array.from({ length: steps }, (_, step) => trainer.step(step, trainer.model.problem.config.lr)),
  );
  device.close();
  reference ??= means;
  const gap = Math.max(...means.map((loss, at) => Math.abs(loss / reference![at] - 1)));
  console.log(`| ${precision} | ${means.map((loss) => loss.toFixed(4)).join(' | ')} | ${(100 * gap).toFixed(2)}% |`);
}
