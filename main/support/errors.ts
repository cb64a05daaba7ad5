import { getSystemErrorMap } from 'node:util';

/** A fault that the user can mend. Its message names the thing, the value and the remedy. */
export class UserError extends Error {
  override name = 'UserError';
}

/** A command was called wrongly, as opposed to being given a bad file. */
export class UsageError extends UserError {
  override name = 'UsageError';
}

export function hasCode(error: unknown, ...codes: string[]): error is NodeJS.ErrnoException {
  return error instanceof Error && codes.includes((error as NodeJS.ErrnoException).code ?? '');
}

/** One message for people, with no stack trace. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno, path } = error as NodeJS.ErrnoException;
  const reason = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  return reason && path ? `${path}: ${reason}` : error.message;
}
