import { type Report, excerpt } from '../diagnostic';
import type { Gres } from '../model';
import type { Pair } from '../syntax/lexer';
import { parseCount } from '../syntax/values';

function parseEntry(entry: string): Gres | undefined {
  const [name, ...fields] = entry.split(':').filter((field) => field !== 'no_consume');
  const last = fields.at(-1);
  // A type may begin with a digit, as in gpu:1g.5gb:7, but only when a count follows.
  const count = last !== undefined && /^\d/.test(last) ? parseCount(fields.pop()!) : 1;
  if (!name || count === undefined || fields.length > 1 || fields[0] === '' || /^-\d/.test(last ?? ''))
    return undefined;
  return { name, type: fields[0] ?? null, count };
}

/** Reads Gres=name[:type][:no_consume][:count],... Undefined when it cannot be read. */
export function readNodeGres(report: Report, pair: Pair | undefined): Gres[] | undefined {
  if (!pair) return [];
  const entries = new Map<string, Gres>();
  const isTyped = new Map<string, boolean>();
  for (const text of pair.value.replace(/\([^()]*\)/g, '').split(',')) {
    if (text === '') continue;
    const gres = parseEntry(text);
    if (!gres) {
      const message = `"${excerpt(text)}" is not name[:type]:count, as in gpu:a100:4, so the node does not get it.`;
      report.error('bad-gres', pair, message);
      return undefined;
    }
    if (isTyped.get(gres.name) === (gres.type === null)) {
      const message = `Some ${gres.name} entries have a type and some have none, so slurmd will not start.`;
      report.error('gres-mixed-types', pair, `${message} Give each a type.`);
      return undefined;
    }
    isTyped.set(gres.name, gres.type !== null);
    const key = `${gres.name}:${gres.type}`;
    entries.set(key, { ...gres, count: gres.count + (entries.get(key)?.count ?? 0) });
  }
  return [...entries.values()];
}

export function formatGres(entries: Gres[]): string {
  return entries.map(({ name, type, count }) => [name, type ?? [], count].flat().join(':')).join(',');
}
