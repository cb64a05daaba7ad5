import type { FusedOperation } from '../operation';
import { inverseCases, solverCases } from './solver/cases';
import { solverInverse } from './solver/inverse';
import type { LevelsAttribute } from './solver/operands';
import { solverFactor } from './solver/operations';

/** The solver's operations are checked together, since the others need a factor. */
export const solver: FusedOperation<LevelsAttribute> = { ...solverFactor, cases: solverCases };
export const inverse: FusedOperation<LevelsAttribute> = { ...solverInverse, cases: inverseCases };
