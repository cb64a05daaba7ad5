import type { FusedOperation } from '../operation';
import type { ConformanceCase } from './case';
import { ELEMENTWISE_CASES } from './elementwise-cases';
import { LINEAR_CASES } from './linear-cases';
import { ROW_CASES } from './row-cases';

const modules = import.meta.glob<Record<string, unknown>>('../fused/**/*.ts', { eager: true });

const isDefinition = (value: unknown): value is FusedOperation =>
  typeof value === 'object' && value !== null && 'expand' in value && 'cases' in value;

const fused = new Set(Object.values(modules).flatMap((exports) => Object.values(exports).filter(isDefinition)));

export const BASIC_CASES: readonly ConformanceCase[] = [...ELEMENTWISE_CASES, ...ROW_CASES, ...LINEAR_CASES];

const FUSED_CASES = [...fused].map(({ name, cases }) => ({
  name,
  cases: cases.map((each) => ({ ...each, name: `${name}: ${each.name}` })),
}));

/** The cases of the fused operations that are among `kernels`. Elsewhere they are their expansions. */
export function fusedCases(kernels: readonly string[]): ConformanceCase[] {
  return FUSED_CASES.flatMap(({ name, cases }) => (kernels.includes(name) ? cases : []));
}
