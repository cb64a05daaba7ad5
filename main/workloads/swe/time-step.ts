import { UserError } from '../../support/errors';
import { type Grid, truncation } from './grid';
import { GRAVITY, MEAN_DEPTH, RADIUS, ROTATION } from './planet';

/** The steps that a scheme can take on one grid. */
export interface StepLimits {
  /** The default. */
  usual: number;
  /** Anything longer grows without bound. */
  longest: number;
  unit: string;
}

const USUAL_SPHERICAL_STEP = 150;
/** The usual step is the reference's on this grid, so it is kept there with less to spare. */
const REFERENCE_HEIGHT = 256;
const USUAL_PLANAR_STEP = 1e-3;
/** Where the stable region of third-order Adams-Bashforth ends on the imaginary axis. */
const ADAMS_BASHFORTH_LIMIT = 0.72;
/** The largest half disc within the stable region of classical Runge-Kutta. */
const RUNGE_KUTTA_LIMIT = 2.6;
/** Waves speed up a little as a flow evolves. */
const SPEED_ALLOWANCE = 1.02;
const SAFETY = 0.9;

function roundDown(value: number, digits: number): number {
  const unit = 10 ** (Math.floor(Math.log10(value)) - digits + 1);
  return Number((Math.floor(value / unit) * unit).toPrecision(digits));
}

/** The fastest motion is the inertia-gravity wave of the top degree. By default the fluid is at rest. */
export function sphericalLimits(height: number, waveSpeed = Math.sqrt(GRAVITY * MEAN_DEPTH)): StepLimits {
  const wavenumber = Math.sqrt(truncation(height) * (truncation(height) - 1)) / RADIUS;
  const longest = ADAMS_BASHFORTH_LIMIT / Math.hypot(SPEED_ALLOWANCE * waveSpeed * wavenumber, 2 * ROTATION);
  const trusted = height === REFERENCE_HEIGHT ? longest : Math.sqrt(SAFETY) * longest;
  const usual = USUAL_SPHERICAL_STEP <= trusted ? USUAL_SPHERICAL_STEP : roundDown(SAFETY * longest, 2);
  return { usual, longest, unit: ' s' };
}

/** From the largest eigenvalues of the fourth-order differences: 1.372/Δx, and 16/3Δx². */
export function planarLimits({ height, width }: Grid, speed: number, diffusivity: number): StepLimits {
  const squares = height ** 2 + width ** 2;
  const longest = RUNGE_KUTTA_LIMIT / Math.hypot(1.372 * speed * Math.sqrt(squares), (16 / 3) * diffusivity * squares);
  return { usual: Math.min(USUAL_PLANAR_STEP, roundDown(SAFETY ** 3 * longest, 2)), longest, unit: '' };
}

/** `key` is the name under which the user gave the step. */
export function chooseStep(asked: number | undefined, limits: StepLimits, grid: Grid, key: string): number {
  if (asked === undefined || asked <= limits.longest) return asked ?? limits.usual;
  throw new UserError(
    `A time step of ${asked}${limits.unit} is unstable on a ${grid.height}x${grid.width} grid, where the limit is ` +
      `${roundDown(limits.longest, 3)}${limits.unit}. Set ${key} to ${limits.usual}, or leave it out.`,
  );
}
