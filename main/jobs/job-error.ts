import { UserError } from '../support/errors';

/** The keys that lead to a value in the job file, such as ['groups', 1, 'nodes']. */
export type KeyPath = (string | number)[];

/** A change to the job file that would mend a problem. Without a value, the key is removed. */
export interface Remedy {
  label: string;
  path: KeyPath;
  value?: string | number | boolean;
}

/** A job that cannot be placed or written as it stands. */
export class JobError extends UserError {
  constructor(
    message: string,
    readonly path: KeyPath = [],
    readonly remedies: Remedy[] = [],
  ) {
    super(message);
  }
}
