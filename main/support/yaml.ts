import { LineCounter, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { UserError, describeError } from './errors';
import { schemaProblems, type KeyPath } from './schema-problems';

export interface Problem {
  /** Counted from 1. */
  line: number;
  message: string;
}

export type Parsed<T> =
  { ok: true; value: T; lineOf(path: KeyPath): number } | { ok: false; problems: [Problem, ...Problem[]] };

const MAX_PROBLEMS_SHOWN = 10;

/** Where the key or item at `path` starts; for an absent one, where its nearest ancestor does. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function firstRepeatedKey(document: Document): { name: string; offset: number } | undefined {
  let repeated: ReturnType<typeof firstRepeatedKey>;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<string>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        const name = String(key.value);
        if (seen.has(name)) repeated ??= { name, offset: key.range?.[0] ?? 0 };
        seen.add(name);
      }
    },
  });
  return repeated;
}

/** Text pasted from a web page has no-break spaces. They cannot be seen, so a problem on such a line names them. */
function refusal(text: string, problems: Problem[]): Parsed<never> {
  const lines = text.split(/\r\n?|\n/);
  const hint = 'The line has a no-break space, which is not a blank. Type it again.';
  const [first, ...rest] = problems.map(({ line, message }) => ({
    line,
    message: lines[line - 1]?.includes('\u00A0') ? `${message.replace(/\.?$/, '.')} ${hint}` : message,
  }));
  return { ok: false, problems: [first, ...rest] };
}

/** Reads YAML or JSON against a schema. `adjust` may first change the document, and `prepare` its data. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  prepare: (data: unknown) => unknown = (data) => data,
  adjust?: (document: Document) => void,
): Parsed<z.output<Schema>> {
  if (text.includes('\0')) {
    return { ok: false, problems: [{ line: 1, message: 'The file is UTF-16 or binary. Save it as UTF-8.' }] };
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    // The library's own check takes quadratic time, and does not name the key.
    uniqueKeys: false,
    logLevel: 'error',
  });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  // Later syntax errors are mostly echoes of the first.
  const [syntax] = document.errors;
  if (syntax?.code === 'RESOURCE_EXHAUSTION') syntax.message = 'Lists or maps are nested too deeply. Flatten them.';
  if (syntax) return refusal(text, [{ line: lineAt(syntax.pos[0]), message: syntax.message }]);
  const repeated = firstRepeatedKey(document);
  if (repeated) {
    const message = `The key "${repeated.name}" is given twice. Keep one of them.`;
    return { ok: false, problems: [{ line: lineAt(repeated.offset), message }] };
  }

  let data: unknown;
  try {
    adjust?.(document);
    data = prepare(document.toJS());
  } catch (error) {
    return { ok: false, problems: [{ line: 1, message: describeError(error) }] };
  }
  const lineOf = (path: KeyPath): number => lineAt(offsetOf(document, path));
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return { ok: true, value: result.data, lineOf };
  if (data === null) return refusal(text, [{ line: 1, message: 'The file is empty.' }]);
  const problems = schemaProblems(result.error, schema)
    .map(({ path, message }) => ({ line: lineOf(path), message }))
    .sort((a, b) => a.line - b.line);
  return refusal(text, problems);
}

export function problemsError(file: string, problems: Problem[]): UserError {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ line, message }) => `${file}:${line}: ${message}`);
  if (problems.length > lines.length) lines.push(`… and ${problems.length - lines.length} more.`);
  return new UserError(lines.join('\n'));
}

/** As `parseYaml`, but throws the problems as one error that names `file`. */
export function loadYaml<Schema extends z.ZodType>(file: string, text: string, schema: Schema): z.output<Schema> {
  const parsed = parseYaml(text, schema);
  if (!parsed.ok) throw problemsError(file, parsed.problems);
  return parsed.value;
}
