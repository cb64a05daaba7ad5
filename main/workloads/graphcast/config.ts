import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../support/errors';
import { readText } from '../../support/files';
import { validate } from '../../support/schema-problems';
import { closest } from '../../support/suggest';
import { parseYaml, problemsError } from '../../support/yaml';
import { configSchema, type Config } from './config-schema';

const MAX_CONFIG_BYTES = 256 * 1024;
/** PhysicsNeMo's README still has the older name. */
const OLD_LEVEL_KEY = 'multimesh_level';

const KEYS = Object.entries(configSchema.shape).flatMap(([name, schema]) =>
  schema instanceof z.ZodPrefault ? Object.keys(schema.unwrap().shape).map((key) => `${name}.${key}`) : [name],
);

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Drops Hydra's own section and empty ones, and renames the older key. */
function modernise(document: unknown): unknown {
  if (document === null) throw new UserError('The file has no settings. Leave it out to train with the defaults.');
  if (!isMapping(document)) return document;
  const ignored = ([key, value]: [string, unknown]): boolean =>
    key === 'hydra' || (value === null && (key === 'data' || key === 'model'));
  const config = Object.fromEntries(Object.entries(document).filter((entry) => !ignored(entry)));
  if (!isMapping(config.data) || !(OLD_LEVEL_KEY in config.data)) return config;
  const { [OLD_LEVEL_KEY]: level, ...data } = config.data;
  if ((data.mesh_level ?? level) !== level) {
    throw new UserError(`data.${OLD_LEVEL_KEY} and data.mesh_level are one setting, and they disagree. Remove one.`);
  }
  return { ...config, data: { ...data, mesh_level: level } };
}

export function parseConfig(text: string, file: string): Config {
  const parsed = parseYaml(text, configSchema, modernise);
  if (!parsed.ok) throw problemsError(file, parsed.problems);
  return parsed.value;
}

function unknownKey(key: string): UserError {
  const leaf = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
  const nearLeaf = closest(leaf(key), KEYS.map(leaf));
  const match = KEYS.find((known) => leaf(known) === nearLeaf);
  return new UserError(
    `Unknown key ${key}. ${match ? `Did you mean "${match}"?` : `The keys are ${KEYS.join(', ')}.`}`,
  );
}

/** Applies `key=value`, as Hydra would: the key is dotted and may start with + or ++, and the value is YAML. */
export function applyOverride(config: Config, override: string): Config {
  const [, given, text] = /^\s*\+{0,2}([^=\s]+)\s*=(.*)$/s.exec(override) ?? [];
  if (given === undefined) throw new UserError(`"${override}" is not an override. Write key=value, as in lr=1e-3.`);
  if (given.startsWith('hydra.')) return config;
  const key = given === `data.${OLD_LEVEL_KEY}` ? 'data.mesh_level' : given;
  if (!KEYS.includes(key)) throw unknownKey(key);
  const parsed = parseYaml(text, z.unknown());
  if (!parsed.ok) throw new UserError(`The value in "${override}" cannot be read: ${parsed.problems[0].message}`);
  const [name, inner] = key.split('.') as [keyof Config, string?];
  const value = inner ? { ...(config[name] as object), [inner]: parsed.value } : parsed.value;
  return validate(configSchema, { ...config, [name]: value });
}

/** The defaults, then the file, then the overrides. A `checkpoint_dir` in the file is relative to the file. */
export async function loadConfig(path: string | undefined, overrides: readonly string[]): Promise<Config> {
  const config = path ? parseConfig(await readText(path, MAX_CONFIG_BYTES), path) : configSchema.parse({});
  if (path && config.checkpoint_dir !== null) config.checkpoint_dir = resolve(dirname(path), config.checkpoint_dir);
  return overrides.reduce(applyOverride, config);
}

export function gridOf({ data }: Config): { height: number; width: number } {
  return { height: Math.trunc(180 / data.angular_resolution), width: Math.trunc(360 / data.angular_resolution) };
}

/** Overrides that give this very configuration without its file. */
export function asOverrides({ data, model, ...rest }: Config): string[] {
  const section = (prefix: string, values: object): string[] =>
    Object.entries(values).flatMap(([key, value]) =>
      value === undefined ? [] : `${prefix}${key}=${JSON.stringify(value)}`,
    );
  return [...section('', rest), ...section('data.', data), ...section('model.', model)];
}
