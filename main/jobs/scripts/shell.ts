/** Lines of a script. A line that the user wrote may hold further line breaks, and is never re-indented. */
export type Lines = string[];

const ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\\': '\\\\', "'": "\\'" };
/** Control characters, and the typographic quotes that a reader would take for the shell's own. */
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x01-\x1f\x7f‘’“”″‶]/;
/** In single quotes these look like a failed expansion or escape, to a reader and to shellcheck. */
const LOOKS_ACTIVE = /[$`']|^~|\\$/;

function escape(character: string): string {
  const bytes = (): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return ESCAPES[character] ?? (UNPRINTABLE.test(character) ? bytes() : character);
}

/** One bash word, on one line: sbatch refuses a carriage return, and reads any line that starts with #PBS. */
export function quote(text: string): string {
  if (/^[\w@%+:./-][\w@%+=:./-]*$/.test(text)) return text;
  if (!UNPRINTABLE.test(text) && !LOOKS_ACTIVE.test(text)) return `'${text}'`;
  return `$'${[...text].map(escape).join('')}'`;
}

export function indent(lines: Lines): Lines {
  return lines.map((line) => (line === '' ? line : `  ${line}`));
}

export function defineFunction(name: string, body: Lines): Lines {
  return [`${name}() {`, ...indent(body), '}'];
}

/** One command over several lines. */
export function continued([first, ...rest]: Lines): Lines {
  return [first!, ...indent(rest)].map((line, index) => (index < rest.length ? `${line} \\` : line));
}

/** Paragraphs with a blank line between them. */
export function paragraphs(...parts: Lines[]): Lines {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index === 0 ? part : ['', ...part]));
}

/** Shell text from a template literal, without the margin of its first line. */
export function snippet(text: string): Lines {
  const lines = text.split('\n').slice(1, -1);
  const margin = lines[0].search(/\S/);
  return lines.map((line) => line.slice(margin));
}

export function offsetBy(variable: string, offset: number): string {
  return offset === 0 ? variable : `${variable} ${offset > 0 ? '+' : '-'} ${Math.abs(offset)}`;
}

/** A word for a variable, or an expansion, plus `offset`. */
export function shifted(variable: string, offset: number): string {
  if (offset !== 0) return `$((${offsetBy(variable, offset)}))`;
  return variable.startsWith('$') ? variable : `$${variable}`;
}
