import { revisionOf } from '../support/files';

export const PARTIAL_SUFFIX = '.slipway-part';

/** A command costs a round trip and a shell, so files below this size travel together. */
export const SMALL_FILE_BYTES = 256 * 1024;

/** Where a file lies until all of this `version` of it has arrived. */
export function partialName(version: string): string {
  return `.${revisionOf(version).slice(0, 16)}${PARTIAL_SUFFIX}`;
}

/** Adds up transfers that run side by side. Each call of the result gives one transfer's own counter. */
export function tally(
  files: { size: number }[],
  report: (done: number, total: number) => void,
): () => (bytes: number) => void {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  return () => {
    let counted = 0;
    return (bytes) => {
      [done, counted] = [done + bytes - counted, bytes];
      report(done, total);
    };
  };
}
