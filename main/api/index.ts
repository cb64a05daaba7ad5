import { UsageError } from '../support/errors';
import type { Context, Operation } from './operation';

/** Loaded on first use, so that a command pays only for what it calls. */
export const namespaces = {
  clusters: () => import('./clusters'),
  devices: () => import('./devices'),
  graph: () => import('./graph'),
  hosts: () => import('./hosts'),
  jobs: () => import('./jobs'),
  partitions: () => import('./partitions'),
  programs: () => import('./programs'),
  runs: () => import('./runs'),
  simulations: () => import('./simulations'),
  solver: () => import('./solver'),
  sweeps: () => import('./sweeps'),
  training: () => import('./training'),
  workspace: () => import('./workspace'),
};

export type Namespace = keyof typeof namespaces;

/** Validates the input and runs one operation. Every call from either front comes through here. */
export async function invoke(
  namespace: string,
  name: string,
  input: unknown,
  context: Context<unknown>,
): Promise<unknown> {
  const [module, { validate }] = await Promise.all([
    Object.hasOwn(namespaces, namespace) ? namespaces[namespace as Namespace]() : {},
    import('../support/schema-problems'),
  ]);
  if (!Object.hasOwn(module, name)) throw new UsageError(`There is no operation ${namespace}.${name}.`);
  const operation = (module as Record<string, Operation>)[name];
  return operation.run(validate(operation.input, input ?? {}, UsageError), context);
}
