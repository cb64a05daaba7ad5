import { UserError } from '../../support/errors';

/** An option under its long name, without dashes. A flag has no value. */
export interface Option {
  name: string;
  value?: string;
}

export interface BatchScript {
  /** What follows "#!". */
  interpreter?: string;
  components: Option[][];
  /** The comments before the first command, directives that are switched off among them. */
  comments: string[];
  body: string;
}

const SHORT_OPTIONS = new Map(
  `A account,a array,B extra-node-info,b begin,C constraint,c cpus-per-task,D chdir,d dependency,e error,F nodefile,
   G gpus,H hold,i input,J job-name,k no-kill,L licenses,M clusters,m distribution,N nodes,n ntasks,O overcommit,
   o output,p partition,Q quiet,q qos,S core-spec,s oversubscribe,t time,v verbose,W wait,w nodelist,x exclude`
    .split(',')
    .map((entry) => entry.trim().split(' ') as [string, string]),
);
const SHORT_FLAGS = /^[HkOQsvW]+/;
const MAX_DIRECTIVE = 65_536;
const LONG_OPTIONS = [
  ...SHORT_OPTIONS.values(),
  ...['ntasks-per-node', 'tasks-per-node', 'ntasks-per-gpu', 'cpus-per-gpu', 'threads-per-core', 'exclusive'],
  ...['mem', 'mem-per-cpu', 'mem-per-gpu', 'gres', 'gpus-per-node', 'gpus-per-task'],
];

/** sbatch takes any beginning that only one option has, such as --depend, and an old name of --ntasks-per-node. */
function fullName(written: string): string {
  const candidates = LONG_OPTIONS.filter((name) => name.startsWith(written));
  return (candidates.length === 1 ? candidates[0] : written).replace(/^tasks-per-node$/, 'n$&');
}

/** sbatch's rules: both kinds of quote, a backslash that escapes even inside them, and "#" to start a comment. */
function tokenize(directive: string): string[] | undefined {
  const tokens: string[] = [];
  let token: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < directive.length; at++) {
    const character = directive[at];
    if (character === '\\') token = (token ?? '') + (directive[++at] ?? '');
    else if (character === quote) quote = undefined;
    else if (quote) token += character;
    else if (character === '"' || character === "'") [quote, token] = [character, token ?? ''];
    else if (character === '#') break;
    else if (!/\s/.test(character)) token = (token ?? '') + character;
    else if (token !== undefined) token = void tokens.push(token);
  }
  if (quote) return undefined;
  return token === undefined ? tokens : [...tokens, token];
}

function optionsOf(tokens: string[], refuse: (message: string) => never): Option[] {
  const options: Option[] = [];
  const pending = tokens.toReversed();
  const nextValue = (): string | undefined => (/^-\D/.test(pending.at(-1) ?? '-?') ? undefined : pending.pop());
  for (let token = pending.pop(); token !== undefined; token = pending.pop()) {
    const long = /^--([a-z][\w-]*)(?:=(.*))?$/is.exec(token);
    const short = /^-\w/.test(token) ? SHORT_OPTIONS.get(token[1]) : undefined;
    if (long) {
      options.push({ name: fullName(long[1]), value: long[2] ?? nextValue() });
    } else if (short === undefined) {
      refuse(`"${token}" is not an option, so sbatch would refuse it. Quote a value that has spaces.`);
    } else if (SHORT_FLAGS.test(token[1])) {
      const [flags] = token.slice(1).match(SHORT_FLAGS)!;
      for (const flag of new Set(flags)) options.push({ name: SHORT_OPTIONS.get(flag)! });
      if (token.length > flags.length + 1) pending.push(`-${token.slice(flags.length + 1)}`);
    } else {
      options.push({ name: short, value: token.slice(2) || nextValue() });
    }
  }
  return options;
}

/** Divides a script as sbatch does: directives start in column 1 and end at the first command. */
export function readBatchScript(text: string, file: string): BatchScript {
  const lines = text.split(/\r\n?|\n/);
  const found = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  const end = found < 0 ? lines.length : found;
  const script: BatchScript = { components: [[]], comments: [], body: lines.slice(end).join('\n').trimEnd() };
  lines.slice(0, end).forEach((line, index) => {
    const refuse = (message: string): never => {
      throw new UserError(`${file}:${index + 1}: ${message}`);
    };
    if (line.startsWith('#!') && script.interpreter === undefined) {
      script.interpreter = line.slice(2).trim();
    } else if (line.startsWith('#SBATCH')) {
      if (line.length > MAX_DIRECTIVE) refuse(`The directive is over ${MAX_DIRECTIVE} characters. Shorten it.`);
      const tokens = tokenize(line.slice('#SBATCH'.length)) ?? refuse('A quote is not closed. Close or escape it.');
      if (/^(het|pack)job$/i.test(tokens[0] ?? '')) script.components.push([]);
      else script.components.at(-1)!.push(...optionsOf(tokens, refuse));
    } else if (line.trim() !== '') {
      script.comments.push(line.trim());
    }
  });
  if (script.interpreter === undefined && script.components.every((options) => options.length === 0)) {
    throw new UserError(`${file} has neither a "#!" line nor an #SBATCH directive. Give an sbatch script.`);
  }
  return script;
}
