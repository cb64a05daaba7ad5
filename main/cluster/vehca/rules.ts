import type { Span } from '../diagnostic';

/** A line of vehca.conf that vehcalist does not drop. It has no notion of a malformed one. */
export interface Rule extends Span {
  /** With continued lines joined. */
  text: string;
  isCpu: boolean;
  /** The words left of the arrow, which are compared with VE numbers as text. */
  ids: string[];
  /** What is right of the arrow, or the whole line when there is none. */
  value: string;
  hasArrow: boolean;
}

export function wordsOf(text: string): string[] {
  return text.match(/[^ \t]+/g) ?? [];
}

/** Reads the file as NEC's vehcalist does, faults and all. */
export function readRules(text: string, file: string): Rule[] {
  const rules: Rule[] = [];
  let [line, from] = [1, 0];
  for (const written of text.split(/(?<!\\)\n/)) {
    const joined = written.replaceAll('\\\n', '');
    if (!joined.startsWith('#') && /[^ \t]/.test(joined)) {
      const arrow = joined.indexOf('=>');
      const [left, right] = arrow < 0 ? [joined, joined] : [joined.slice(0, arrow), joined.slice(arrow + 2)];
      const span = { file, line, from, to: from + written.length };
      const value = wordsOf(right).join(' ');
      rules.push({
        ...span,
        text: joined,
        isCpu: joined.startsWith('CPU'),
        ids: wordsOf(left),
        value,
        hasArrow: arrow >= 0,
      });
    }
    line += 1 + (written.length - joined.length) / 2;
    from += written.length + 1;
  }
  return rules;
}

/** The rule that counts for each id, and for "CPU": the last. */
export function effectiveRules(rules: Rule[]): Map<string, Rule> {
  const veRules = rules.filter(({ isCpu }) => !isCpu).flatMap((rule) => rule.ids.map((id) => [id, rule] as const));
  const effective = new Map(veRules.filter(([id]) => id !== 'CPU'));
  const cpu = rules.findLast(({ isCpu }) => isCpu);
  return cpu ? effective.set('CPU', cpu) : effective;
}

export function hcasOf(rule: Rule | undefined): string[] {
  return rule?.hasArrow ? (rule.value.split('#')[0]!.match(/[^,\s]+/g) ?? []) : [];
}
