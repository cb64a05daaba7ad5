import { UsageError } from '../support/errors';

export const RELEASES = ['20.11', '21.08', '22.05', '23.02', '23.11', '24.05', '24.11', '25.05', '25.11', '26.05'];
export const OLDEST_RELEASE = '20.11';
export const NEWEST_RELEASE = '26.05';

/** Releases are YY.MM, so they sort as text. */
export function atLeast(release: string, other: string): boolean {
  return release >= other;
}

function releaseIn(version: string): string | undefined {
  const match = /(\d\d)\.(\d\d?)/.exec(version);
  return match ? `${match[1]}.${match[2]!.padStart(2, '0')}` : undefined;
}

/** The release that a user asked for, as "24.11" or "24.11.3". */
export function parseRelease(version: string): string {
  const release = releaseIn(version);
  if (release !== undefined && RELEASES.includes(release)) return release;
  throw new UsageError(`Slurm release "${version}" is not known. Choose one of ${RELEASES.join(', ')}.`);
}

/** The known release that is nearest to what a host reports, such as "slurm-wlm 22.05.8". */
export function nearestRelease(version: string): string {
  const release = releaseIn(version) ?? NEWEST_RELEASE;
  return RELEASES.findLast((known) => atLeast(release, known)) ?? OLDEST_RELEASE;
}
