/** The Earth of Williamson et al., J. Comput. Phys. 102 (1992), in SI units. */
export const RADIUS = 6.37122e6;
export const ROTATION = 7.292e-5;
export const GRAVITY = 9.80616;

/** The fluid of the random states and of Galewsky's jet, in metres. */
export const MEAN_DEPTH = 10_000;
export const DEPTH_AMPLITUDE = 120;
