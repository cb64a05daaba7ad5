import type { z } from 'zod';
import type { Question } from '../remote/transport';

export type { Question };

export interface Context<Event = never> {
  /** The absolute path of the workspace folder. */
  workspace: string;
  sshConfig?: string;
  /** Aborted when the caller has lost interest. */
  signal: AbortSignal;
  /** Reports to the caller's `onEvent` while the operation goes on. */
  emit(event: Event): void;
  /** The answer ("yes" to a confirmation), or undefined when the user declines or nobody is there to ask. */
  ask(question: Question): Promise<string | undefined>;
}

export interface Operation<Schema extends z.ZodType = z.ZodType, Result = unknown, Event = never> {
  input: Schema;
  run(input: z.output<Schema>, context: Context<Event>): Result | Promise<Result>;
}

/** Defines what both fronts can call. To emit events, annotate the context as `Context<YourEvent>`. */
export function operation<Schema extends z.ZodType, Result, Event = never>(
  input: Schema,
  run: (input: z.output<Schema>, context: Context<Event>) => Result | Promise<Result>,
): Operation<Schema, Result, Event> {
  return { input, run };
}
