import { CHOICES } from './choices';
import { KEY_HELP } from './help';
import { KEY_TABLE } from './key-table';
import { type Key, LINE_SCOPES, type Scope, existsIn, keysIn } from './keys';

/** A key as the editor offers and explains it. */
export interface Term {
  name: string;
  help: string;
  /** Its type and releases. */
  detail: string;
  values: string[];
  /** The scope of the rest of a line that it starts. */
  opens?: Scope;
}

export type Vocabulary = Record<Scope, Term[]>;

const TYPE_NAMES: Partial<Record<Key['type'], string>> = {
  boolean: 'yes or no',
  float: 'number',
  uint16: 'whole number up to 65535',
  uint32: 'whole number',
  uint64: 'whole number',
};

function termOf(scope: Scope, key: Key, release: string): Term {
  const { name, type, added, defunct, removed } = key;
  const words = CHOICES[scope]?.[name]?.words.filter((word) => existsIn(word, release)).map((word) => word.name);
  const releases = [
    added && `since ${added}`,
    defunct && `ignored from ${defunct}`,
    removed && `removed in ${removed}`,
  ];
  return {
    name,
    help: KEY_HELP[scope]?.[name] ?? '',
    detail: [TYPE_NAMES[type], ...releases].filter(Boolean).join(', '),
    values: words ?? (type === 'boolean' ? ['yes', 'no'] : []),
    opens: scope === 'slurm' || scope === 'gres' ? LINE_SCOPES[scope][name] : undefined,
  };
}

export function vocabularyOf(release: string): Vocabulary {
  const scopes = Object.keys(KEY_TABLE) as Scope[];
  const terms = scopes.map((scope) => [scope, keysIn(scope, release).map((key) => termOf(scope, key, release))]);
  return Object.fromEntries(terms) as Vocabulary;
}
