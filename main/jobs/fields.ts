import { z } from 'zod';
import { parseMemory, parseTime } from './quantities';
import { parseRatio } from './ratio';

/** The kinds of value that a job file's keys take. */

export const MAX_PROCESSES = 1_000_000;

const scalar = z.union([z.string(), z.number()], { error: 'Give a number or text.' });

export const text = z
  .union([z.string(), z.number(), z.boolean()], { error: 'Give text. Quote it if it has ": " or brackets.' })
  .transform(String)
  .refine((value) => !value.includes('\0'), 'A NUL character cannot be passed to a program. Remove it.');

/** Text bound for an #SBATCH line. */
export const line = text
  .refine((value) => value.length <= 65_536, 'It is over 65,536 characters. Shorten it.')
  .refine((value) => value.trim() !== '', 'It is empty. Give a value, or remove the key.')
  .refine((value) => !/\p{Cc}/u.test(value), 'A line break or control character cannot be expressed here. Remove it.');

/** Values by the name of a shell variable. */
export function variables<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  const rule = 'A variable name has only letters, digits and "_", and starts with no digit.';
  const error = ({ code }: { code: string }): string => (code === 'invalid_key' ? rule : 'Give NAME: value pairs.');
  return z.record(z.string().regex(/^[A-Za-z_]\w*$/), value, { error });
}

export function count(least = 1): z.ZodType<number> {
  const error = `Give a whole number from ${least} to ${MAX_PROCESSES.toLocaleString('en-US')}.`;
  const unquoted = (value: unknown): unknown =>
    typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return z.preprocess(unquoted, z.int({ error }).min(least, { error }).max(MAX_PROCESSES, { error }));
}

/** A list, or its only item. */
export function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item));
}

/** One of `names`, in any case, with or without RADICAL-Pilot's "rp." prefix. */
export function choice<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  const canonical = (value: unknown): unknown => {
    const word = typeof value === 'string' ? value.trim().toLowerCase().replace(/^rp\./, '') : undefined;
    return names.find((name) => name.toLowerCase() === word) ?? value;
  };
  return z.preprocess(canonical, z.enum(names));
}

function readWith<Value>(read: (value: string) => Value | undefined, expected: string): z.ZodType<Value> {
  return scalar.transform((value, context) => {
    const result = read(String(value));
    if (result === undefined) context.addIssue({ code: 'custom', message: `"${value}" is not ${expected}.` });
    return result ?? z.NEVER;
  });
}

export const ratio = readWith(parseRatio, 'a number or a fraction such as "1/3"');
export const memory = readWith(parseMemory, 'a size such as 512M or 4G');
export const time = readWith(parseTime, 'a time limit such as "00:30:00", "2-12:00:00" or 30 (minutes)');
