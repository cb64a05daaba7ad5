import { UserError } from '../support/errors';

const LIMIT = 8_000_000;

/** A few short lines can multiply out to billions of things. This bounds the work on one configuration. */
export class Budget {
  private left = LIMIT;
  private readonly seen = new Set<string>();

  /** The folder's own limit bounds the text that is read once, so only a file that is included again counts. */
  read(file: string, length: number): void {
    if (this.seen.has(file)) this.spend(length / 12);
    this.seen.add(file);
  }

  spend(items: number): void {
    this.left -= items;
    if (this.left >= 0) return;
    throw new UserError(
      `The configuration multiplies out to more than ${LIMIT.toLocaleString('en-US')} node names and devices, ` +
        "which is Slipway's limit. Look for a range or a count that is too large, or a file included many times.",
    );
  }
}
