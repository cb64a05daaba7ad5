import type { FusedOperation } from '../operation';
import { solverCases } from './solver/cases';
import type { LevelsAttribute } from './solver/operands';
import { solverFactor } from './solver/operations';

/** The solver's operations are checked together, since a solve needs a factor. */
export const solver: FusedOperation<LevelsAttribute> = { ...solverFactor, cases: solverCases };
