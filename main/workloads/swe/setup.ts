import { readSafetensors, requireTensor, toFloat64 } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import type { Grid } from './grid';
import { parseGrid } from './grid-size';
import type { Model } from './model';
import { planarBump, planarRandom } from './planar-cases';
import { PLANAR_VISCOSITY, checkPlanarGrid, planarModel } from './planar-model';
import { TRAINING_MACH, sampleKey } from './random-state';
import type { SimulateSettings } from './settings';
import { analyticState } from './spherical-cases';
import { sphericalModel } from './spherical-model';
import { checkSphericalGrid } from './transform';

interface InitialState {
  grid: Grid;
  values: Float64Array;
}

/** The model that the settings describe. */
export async function setUp(settings: SimulateSettings): Promise<Model> {
  const { case: name, dt, precision: dtype, viscosity, hyperdiffusion } = settings;
  const planar = name === 'planar' || name === 'planar-bump';
  const given = settings.initial === undefined ? undefined : await readInitial(settings.initial, planar);
  const grid = settings.grid ? parseGrid(settings.grid) : (given?.grid ?? parseGrid(planar ? '128x128' : '256x512'));
  if (given && (given.grid.height !== grid.height || given.grid.width !== grid.width)) {
    const { height, width } = given.grid;
    throw new UserError(
      `${settings.initial} is ${height}x${width}, but the grid is ${settings.grid}. Leave the grid out.`,
    );
  }
  const key = sampleKey(settings.seed, 'simulation', 0);
  if (planar) {
    checkPlanarGrid(grid);
    const values = given?.values ?? (name === 'planar' ? planarRandom(grid, key) : planarBump(grid));
    return planarModel(values, { grid, dtype, dt, viscosity: viscosity ?? PLANAR_VISCOSITY });
  }
  checkSphericalGrid(grid);
  const start = given ?? (name === 'random' ? { key, mach: TRAINING_MACH } : { values: analyticState(name, grid) });
  return sphericalModel(start, { grid, dtype, dt, viscosity: viscosity ?? 0, hyperdiffusion });
}

/** Without a name: `state`, or the file's only tensor. */
async function readInitial(source: string, planar: boolean): Promise<InitialState> {
  const [, path = source, selected] = /^(..+):([^:/\\]+)$/s.exec(source) ?? [];
  const file = await readSafetensors(path);
  const name = selected ?? (file.tensors.size === 1 ? [...file.tensors.keys()][0] : 'state');
  const tensor = requireTensor(file, name, path);
  const [fields, height, width] = tensor.shape;
  const what = `Tensor "${name}" of ${path}`;
  if (tensor.shape.length !== 3 || fields !== 3) {
    throw new UserError(`${what} has shape [${tensor.shape.join(', ')}]. An initial state is [3, rows, columns].`);
  }
  if (file.metadata.geometry === (planar ? 'sphere' : 'plane')) {
    const remedy = planar ? 'Leave the case out.' : 'Choose the case "planar".';
    throw new UserError(`${path} holds a state on the ${file.metadata.geometry}. ${remedy}`);
  }
  const values = toFloat64(tensor);
  const bad = values.findIndex((value, at) => !Number.isFinite(value) || (at < height * width && value <= 0));
  if (bad >= 0) {
    const where = [Math.floor(bad / (height * width)), Math.floor(bad / width) % height, bad % width].join(', ');
    const first = planar ? 'the depth' : 'the geopotential in m²/s², not normalised';
    throw new UserError(
      `${what} has ${values[bad]} at [${where}]. Values must be finite, and field 0 (${first}) positive.`,
    );
  }
  return { grid: { height, width }, values };
}
