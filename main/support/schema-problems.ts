import { z } from 'zod';
import { UserError } from './errors';
import { didYouMean } from './suggest';

export type KeyPath = readonly PropertyKey[];

export interface SchemaProblem {
  path: KeyPath;
  message: string;
}

/** The keys that `schema` allows in the object at `path`, through wrappers, lists and unions. */
function keysAt(schema: z.core.$ZodType | undefined, path: KeyPath): string[] {
  const [step, ...rest] = path;
  if (schema instanceof z.ZodObject) {
    return path.length ? keysAt(schema.shape[String(step)], rest) : Object.keys(schema.shape);
  }
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodPipe) return [...keysAt(schema.in, path), ...keysAt(schema.out, path)];
  const { innerType } = (schema?._zod.def ?? {}) as { innerType?: z.core.$ZodType };
  return innerType ? keysAt(innerType, path) : [];
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const name = z.core.toDotPath(issue.path);
  if (issue.code === 'invalid_type' && issue.input === undefined) return `${name || 'The value'} is missing.`;
  const scalar = ['string', 'number', 'boolean'].includes(typeof issue.input);
  const shown = (value: unknown): string => (typeof value === 'string' ? JSON.stringify(value) : String(value));
  const subject = scalar && name ? `${name} is ${shown(issue.input).slice(0, 80)}` : name;
  const reason = issue.message.replace(/^Invalid (input|option): /, '').replace(/\.?$/, '.');
  return subject ? `${subject}: ${reason}` : reason;
}

/** zod's issues as sentences that name the key and the value. Parse with `reportInput` for the values. */
export function schemaProblems(error: z.ZodError, schema: z.ZodType): SchemaProblem[] {
  return error.issues.flatMap((issue): SchemaProblem[] => {
    if (issue.code !== 'unrecognized_keys') return [{ path: issue.path, message: describeIssue(issue) }];
    const known = keysAt(schema, issue.path);
    return issue.keys.map((key) => {
      const path = [...issue.path, key];
      return { path, message: `Unknown key ${z.core.toDotPath(path)}.${didYouMean(key, known)}` };
    });
  });
}

/** The value as the schema gives it, or one error with every problem. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  Failure: typeof UserError = UserError,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const problems = schemaProblems(result.error, schema);
  throw new Failure(problems.map(({ message }) => message).join('\n'));
}
