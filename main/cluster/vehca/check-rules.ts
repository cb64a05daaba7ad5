import { formatBytes } from '../../support/units';
import { type Checking, type Fix, excerpt, safeFix, startOf } from '../diagnostic';
import { replace } from '../syntax/edit';
import { checkEncoding, unixLineEnds } from '../syntax/encoding';
import { parseIds } from '../syntax/values';
import { type Rule, hcasOf, readRules, wordsOf } from './rules';

/** What a file says, and what it was meant to say. A fault is reported once, not again for each VE it leaves out. */
export interface Vehca {
  rules: Rule[];
  meant: Set<string>;
}

const MAX_LENGTH = 64 * 1024;

const isId = (word: string): boolean => /^(0|[1-9]\d*)$/.test(word);

function meantIds(rule: Rule): string[] {
  return rule.ids.flatMap((word) => parseIds(word.replace(/,$/, ''), 255)?.map(String) ?? []);
}

/** The rule written properly, where its meaning is plain. */
function rewrite(rule: Rule): Fix | undefined {
  const [body = '', ...comment] = rule.text.replace('\r', '').split('#');
  const match = /^\s*(cpu\w*|[\d,\s-]+?)\s*(?:=>|->|=|:|\s)\s*([a-z][\w.:-]*(?:\s*,\s*[\w.:-]+)*)\s*$/i.exec(body);
  if (!match) return undefined;
  const lists = wordsOf(match[1]!.replaceAll(',', ' ')).map((word) => parseIds(word, 255));
  const ids = /^cpu/i.test(match[1]!) ? 'CPU' : lists.every(Boolean) ? lists.flat().join(' ') : '';
  const line = `${ids} => ${match[2]!.replace(/\s/g, '')}`;
  const above = comment.length > 0 ? `#${comment.join('#')}\n` : '';
  return ids ? safeFix(`Write ${line}`, replace(rule, above + line)) : undefined;
}

function checkComment({ report }: Checking, rule: Rule): void {
  const victim = rule.ids.find(isId);
  const fix = safeFix('Remove the indent', replace({ ...rule, to: rule.from + rule.text.indexOf('#') }, ''));
  const cause = 'An indented comment is read as a rule';
  if (victim === undefined) report.warning('vehca-comment', rule, `${cause}. Any number in it would be a VE.`, fix);
  else
    report.error('vehca-comment', rule, `${cause}, so VE ${victim} can get "${excerpt(rule.value)}" as its HCA.`, fix);
}

function checkRule({ report }: Checking, rule: Rule): void {
  const who = rule.isCpu ? 'host processes get' : `VE ${meantIds(rule).slice(0, 16).join(', ') || 'processes'} gets`;
  const refuse = (code: string, message: string): void =>
    report.error(code, rule, message, rule.text.length < 200 ? rewrite(rule) : undefined);
  const stray = rule.isCpu ? undefined : rule.ids.find((word) => !isId(word));
  const value = rule.value.replace('\r', '').trim();
  if (!rule.hasArrow) return refuse('vehca-no-arrow', `The rule has no "=>", so ${who} the whole line as an HCA.`);
  if (/^cpu/i.test(stray ?? '')) {
    return refuse(
      'vehca-cpu-rule',
      'CPU counts only in capitals and in the first column, so host processes get no HCA.',
    );
  }
  if (stray !== undefined) {
    return refuse('vehca-ids', `"${excerpt(stray)}" matches no VE, so ${who} no HCA. List plain numbers with blanks.`);
  }
  if (rule.ids.length === 0 || value === '')
    return refuse('vehca-empty', 'A rule needs VEs before "=>" and HCAs after it.');
  if (value.includes('#'))
    return refuse('vehca-comment', `A comment after a rule is not cut off, so ${who} it as HCAs.`);
  if (value.includes(' ')) {
    const outcome = rule.isCpu ? 'so host processes lose the HCAs after it' : 'so the next VE gets the wrong HCA';
    return refuse('vehca-blank', `A blank ends a list of HCAs, ${outcome}. Use commas alone.`);
  }
  const odd = hcasOf(rule).find((hca) => !/^[\w.-]+:\d+$/.test(hca));
  if (odd !== undefined) report.warning('vehca-hca', rule, `"${excerpt(odd)}" is not DEVICE:PORT, as in mlx5_0:1.`);
  if (rule.isCpu && rule.ids.join() !== 'CPU') {
    report.warning('vehca-cpu-rule', rule, 'Any line that begins with CPU is the one rule for all host processes.');
  }
}

function checkRepeats({ report }: Checking, rules: Rule[]): void {
  const seen = new Map<string, Rule>();
  for (const rule of rules) {
    for (const id of rule.isCpu ? ['CPU'] : rule.ids.filter(isId)) {
      const earlier = seen.get(id);
      seen.set(id, rule);
      if (!earlier || earlier === rule) continue;
      const message = `${id === 'CPU' ? id : `VE ${id}`} has a rule on line ${earlier.line} too.`;
      const isSame = earlier.value === rule.value;
      const outcome = isSame ? '' : ` The last wins, so it gets ${excerpt(rule.value)}, not ${excerpt(earlier.value)}.`;
      report.add(isSame ? 'warning' : 'error', 'vehca-duplicate', rule, message + outcome);
    }
  }
}

/** vehcalist reports nothing and always succeeds, so each of these faults is silent on the cluster. */
export function readVehca(checking: Checking, file: string): Vehca | undefined {
  const { files, report } = checking;
  if (!checkEncoding(checking, file, 'VEs can get wrong HCAs')) return undefined;
  const text = files[file]!;
  if (text.length > MAX_LENGTH) {
    report.error('too-large', startOf(file), `Slipway reads a vehca.conf of at most ${formatBytes(MAX_LENGTH)}.`);
    return undefined;
  }
  const rules = readRules(text.replace(/^\uFEFF#/, '##'), file);
  const written = rules.filter((rule) => rule.text.trim() !== '');
  const carriage = written.find((rule) => rule.text.endsWith('\r'));
  if (carriage) {
    const fix = unixLineEnds(text, file);
    report.error('line-ends', carriage, 'Windows line ends become part of the HCA names, so no HCA is found.', fix);
  }
  const isComment = (rule: Rule): boolean => rule.text.trimStart().startsWith('#');
  const intended = written.filter((rule) => !isComment(rule));
  for (const rule of written) (isComment(rule) ? checkComment : checkRule)(checking, rule);
  checkRepeats(checking, intended);
  const meant = intended.flatMap((rule) => (/^\s*cpu/i.test(rule.text) ? 'CPU' : meantIds(rule)));
  return { rules, meant: new Set(meant) };
}
