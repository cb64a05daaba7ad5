import type { z } from 'zod';
import type { Namespace, namespaces } from './index';
import type { Operation } from './operation';

export interface CallOptions<Event = unknown> {
  signal?: AbortSignal;
  onEvent?: (event: Event) => void;
}

type Method<T> =
  T extends Operation<infer Schema, infer Result, infer Event>
    ? Record<string, never> extends z.input<Schema>
      ? (input?: z.input<Schema>, options?: CallOptions<Event>) => Promise<Result>
      : (input: z.input<Schema>, options?: CallOptions<Event>) => Promise<Result>
    : never;

type Methods<Module> = { [Name in keyof Module]: Method<Module[Name]> };

/** The API as the window and the command line both see it: `api.clusters.check({ … })`. */
export type Api = { [Name in Namespace]: Methods<Awaited<ReturnType<(typeof namespaces)[Name]>>> };
