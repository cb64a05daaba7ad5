import type { SimulationSummary } from '../../api/simulations';
import { formatDuration } from '../../support/units';
import { defineCommand, finiteNumber, wholeNumber } from '../command';
import { addRunOptions, runWorkload } from '../run-workload';
import { session } from '../session';
import { table } from '../table';

const UNITS = { sphere: [' (m²/s²)', ' (1/s)', ' (1/s)'], plane: ['', '', ''] };

function describe(result: SimulationSummary & { id: string; dir: string }, out: string | undefined): string {
  const { geometry, height, width, steps, dt, time, fields, minima, maxima } = result;
  const span = geometry === 'sphere' ? `${dt} s (${Number((time / 3600).toPrecision(4))} h)` : dt;
  const rows = fields.map((name, at) => [
    name + UNITS[geometry][at],
    minima[at].toPrecision(6),
    maxima[at].toPrecision(6),
  ]);
  return [
    `${steps} steps of ${span} on a ${height}x${width} ${geometry} ` +
      `took ${formatDuration(1000 * result.seconds)} on ${result.device}.`,
    table(['Field', 'Minimum', 'Maximum'], rows),
    `Mass changed by ${result.massDrift.toExponential(1)} of itself. ` +
      `The last state and ${result.frames} frames are in ${out ?? `${result.dir}/results`}.\n` +
      `To watch them, open run ${result.id} in the window.`,
  ].join('\n\n');
}

export default defineCommand('simulate', 'Solve the shallow-water equations on the sphere or the plane', (command) =>
  addRunOptions(
    command
      .option('--case <name>', 'galewsky (default), random, williamson2, williamson6, planar or planar-bump')
      .option('--grid <HxW>', 'rows and columns (default: 256x512, or 128x128 on the plane)')
      .option('--dt <seconds>', 'the time step (default: 150, or 0.001 on the plane; less on fine grids)', finiteNumber)
      .requiredOption('--steps <N>', 'how many steps to take', wholeNumber(0))
      .option('--out <file>', 'write the last state and the frames as safetensors')
      .option('--initial <file[:tensor]>', 'start from a [3, H, W] tensor in a safetensors file')
      .option('--viscosity <nu>', 'the coefficient of ∇² (default: 0 m²/s, or 0.002 on the plane)', finiteNumber)
      .option('--no-hyperdiffusion', 'leave out the ∇⁸ damping of the shortest waves on the sphere')
      .option('--seed <n>', 'chooses the random state', wholeNumber(0))
      .option('--frames <n>', 'frames to keep after the initial one (default: up to 100)', wholeNumber(1)),
  ).action(async (options) => {
    const current = session(command);
    const { device, precision, threads } = current.options;
    const { grid, dt, steps, out, initial, viscosity, hyperdiffusion, seed, frames } = options;
    const physics = { case: options.case, grid, dt, steps, initial, viscosity, hyperdiffusion, seed };
    const settings = { kind: 'simulate', ...physics, out, frames, device, precision, threads };
    const result = await runWorkload<SimulationSummary>(current, settings, options);
    if (result) current.report(result, () => describe(result, out));
  }),
);
