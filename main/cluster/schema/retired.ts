import { type Checking, offeredFix, safeFix } from '../diagnostic';
import { atLeast } from '../release';
import { removePair, replace } from '../syntax/edit';
import type { Pair } from '../syntax/lexer';
import { parseBoolean } from '../syntax/values';
import type { Key } from './keys';
import type { Settings } from './settings';

/** A setting that takes over from a retired one. */
interface Successor {
  key: string;
  word: string;
}

interface Retirement {
  /** From this release the key stops the daemons, although it still parses. */
  fatal?: string;
  /** Whether the value asks for anything. */
  matters?(value: string): boolean;
  successor?: Successor;
  advice?: string;
}

const isOn = (value: string): boolean => parseBoolean(value) === true;

const RETIREMENTS: Partial<Record<string, Retirement>> = {
  AccountingStorageLoc: { fatal: '20.11' },
  AccountingStoreJobComment: {
    fatal: '21.08',
    matters: isOn,
    successor: { key: 'AccountingStoreFlags', word: 'job_comment' },
  },
  CgroupReleaseAgentDir: { fatal: '22.05' },
  FastSchedule: { matters: (value) => value === '2', successor: { key: 'SlurmdParameters', word: 'config_overrides' } },
  FrontendName: { advice: 'Front-end nodes are no longer supported.' },
  MemLimitEnforce: { fatal: '20.11', matters: isOn, successor: { key: 'JobAcctGatherParams', word: 'OverMemoryKill' } },
  SallocDefaultCommand: { fatal: '20.11', successor: { key: 'LaunchParameters', word: 'use_interactive_step' } },
  TaskAffinity: { matters: isOn, successor: { key: 'TaskPlugin', word: 'task/affinity' } },
};

function stopsFrom(key: Key, { value }: Pair): string | undefined {
  if (key.name === 'FastSchedule') return value === '1' ? undefined : '20.11';
  if (key.name === 'TaskAffinity' && isOn(value)) return '21.08';
  return RETIREMENTS[key.name]?.fatal ?? key.removed;
}

export function isRetired(key: Key): boolean {
  return key.removed !== undefined || key.defunct !== undefined || RETIREMENTS[key.name] !== undefined;
}

/**
 * Reports a key that this release refuses or ignores, with the edit that an upgrade needs. Its successor goes into
 * `slurm`, which is left out for a pair that a later one overrides.
 */
export function checkRetired(checking: Checking, pair: Pair, key: Key, refusal: string, slurm?: Settings): void {
  const { files, release, report } = checking;
  const { matters, successor: named, advice } = RETIREMENTS[key.name] ?? {};
  const successor = matters?.(pair.value) === false ? undefined : named;
  const stops = stopsFrom(key, pair);
  const ignored = key.name === 'FastSchedule' ? '20.11' : key.defunct;
  const isFatal = stops !== undefined && atLeast(release, stops);
  if (!isFatal && (ignored === undefined || !atLeast(release, ignored))) return;

  let fix = (advice ? offeredFix : safeFix)(`Remove ${key.name}`, removePair(files, pair));
  let remedy = advice ?? 'Remove it.';
  if (successor && slurm) {
    const setting = `${successor.key}=${successor.word}`;
    const edits = slurm.addWord(successor.key, successor.word);
    const isNewLine = edits[0]?.insert.includes('\n') && edits[0].file === pair.file;
    fix = safeFix(`Use ${setting}`, ...(isNewLine ? [replace(pair, setting)] : [...fix.edits, ...edits]));
    remedy = `Use ${setting}${pair.file.endsWith('cgroup.conf') ? ' in slurm.conf' : ''}.`;
  }
  if (isFatal) {
    report.error('removed-key', pair, `Slurm ${stops} and later refuse ${key.name}, so ${refusal}. ${remedy}`, fix);
  } else {
    report.warning('defunct-key', pair, `Slurm ${ignored} and later log ${key.name} and ignore it. ${remedy}`, fix);
  }
}
