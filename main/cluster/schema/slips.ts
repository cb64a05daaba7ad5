import { distance } from 'fastest-levenshtein';
import { closest } from '../../support/suggest';

export interface Guess {
  meant: string;
  /** Whether it can be written in place of the word without asking. */
  isSure: boolean;
}

/** MaxMemPerGPU and cgroup/v3 are one letter from real words, but ask for something else. */
const SENSE = /gpu|min|max|\d+/g;

const lettersOf = (word: string): string => [...word].sort().join('');

/** One wrong letter, or two in the wrong order. Two wrong letters can be another word: MaxJobs is not MaxJobId. */
function isSlip(written: string, name: string): boolean {
  const meant = name.toLowerCase();
  const edits = distance(written, meant);
  if (edits > 2 || (edits === 2 && lettersOf(written) !== lettersOf(meant))) return false;
  return written.match(SENSE)?.every((part) => meant.includes(part)) ?? true;
}

/** The name that an unknown word most likely stands for. */
export function guess(word: string, names: string[]): Guess | undefined {
  const meant = closest(word, names);
  if (meant === undefined) return undefined;
  const written = word.toLowerCase();
  const slips = names.filter((name) => isSlip(written, name));
  return { meant, isSure: meant.toLowerCase() === written || (slips.length === 1 && slips[0] === meant) };
}
