import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { LAUNCHERS } from '../cluster/model';
import { editJob, valuesOf } from '../jobs/edit';
import { forms } from '../jobs/forms';
import { importScript } from '../jobs/import';
import { MAX_JOB_BYTES } from '../jobs/parse';
import { tilesOf, type Tile } from '../jobs/picture';
import { listRanks } from '../jobs/ranks';
import { jobJsonSchema } from '../jobs/schema';
import { TEMPLATES } from '../jobs/templates';
import { usageOf, type Usage } from '../jobs/usage';
import { UserError } from '../support/errors';
import { isFileName } from '../support/file-names';
import { readRevision, readText, writeAtomic, writeRevision } from '../support/files';
import { requirePlan, review, type Finding } from './jobs/review';
import { target } from './jobs/target';
import { operation } from './operation';

export type { Change, JobValues } from '../jobs/edit';
export type { Field, Forms } from '../jobs/forms';
export type { Tile } from '../jobs/picture';
export type { Rank } from '../jobs/ranks';
export type { Finding } from './jobs/review';
export type { Target } from './jobs/target';

export interface Design {
  findings: Finding[];
  picture?: { groups: string[]; tiles: Tile[]; usage: Usage };
  script?: string;
}

const JOB_FILE = /^[^.].*\.(ya?ml|json)$/i;

const file = z.string().min(1);
/** `text` stands in for the file's content while it is being edited. */
const placing = target.extend({ file, text: z.string().optional(), launcher: z.enum(LAUNCHERS).optional() });

async function withText(input: z.output<typeof placing>): Promise<typeof input & { text: string }> {
  return { ...input, text: input.text ?? (await readText(input.file, MAX_JOB_BYTES)) };
}

/** Every rank's node, cores, devices and environment. */
export const plan = operation(placing, async (input, context) => {
  const { plan, findings } = await requirePlan(await withText(input), context, 'plan');
  return {
    name: plan.job.name,
    launcher: plan.launcher,
    allocation: plan.allocation,
    groups: plan.job.groups.map((group) => group.name),
    nodes: plan.components.flatMap(({ nodes }) => nodes.map((node) => node.name)),
    ranks: listRanks(plan),
    usage: usageOf(plan),
    notes: findings,
  };
});

/** Some of those ranks. The window takes a large job's a page at a time. */
export const ranks = operation(
  placing.extend({ from: z.int().min(0), count: z.int().min(1) }),
  async (input, context) => {
    const { groups, ranks } = await plan.run(input, context);
    return { groups, total: ranks.length, ranks: ranks.slice(input.from, input.from + input.count) };
  },
);

export const script = operation(placing, async (input, context) => {
  const { script = '', plan, findings } = await requirePlan(await withText(input), context, 'script');
  return { script, launcher: plan.launcher, allocation: plan.allocation, notes: findings };
});

/** All that the designer shows of a job. Faults in the job are findings, not failures. */
export const design = operation(placing, async (input, context): Promise<Design> => {
  const { findings, plan, script } = await review(await withText(input), context, 'design');
  const picture = plan && {
    groups: plan.job.groups.map((group) => group.name),
    tiles: tilesOf(plan),
    usage: usageOf(plan),
  };
  return { findings, picture, script };
});

/** What the forms show: the file's own values. */
export const values = operation(z.object({ text: z.string() }), ({ text }) => valuesOf(text));

/** The text after changes to its keys. Comments stay. */
export const edit = operation(
  z.object({
    file,
    text: z.string(),
    changes: z.array(z.object({ path: z.array(z.union([z.string(), z.int()])).min(1), value: z.unknown().optional() })),
  }),
  ({ file, text, changes }) => editJob(text, file, changes),
);

/** A job file's text for an sbatch script. */
export const fromScript = operation(z.object({ file }), async ({ file }) => ({
  name: parse(file).name,
  text: importScript(await readText(file, MAX_JOB_BYTES), file),
}));

export const schema = operation(z.object({}), jobJsonSchema);

export const catalogue = operation(z.object({}), () => ({ templates: TEMPLATES, forms: forms() }));

/** The jobs of the workspace. */
export const list = operation(z.object({}), async (_, { workspace }) => {
  const folder = join(workspace, 'jobs');
  const names = existsSync(folder) ? (await readdir(folder)).filter((name) => JOB_FILE.test(name)) : [];
  const jobs = names.map((name) => ({ name: parse(name).name, file: join(folder, name), dir: folder }));
  return jobs.sort((a, b) => a.name.localeCompare(b.name));
});

export const open = operation(z.object({ file }), ({ file }) => readRevision(file));

/** Saves unless the file changed on disk since `revision`, or `overwrite` says to anyway. Returns the new revision. */
export const save = operation(
  z.object({ file, text: z.string(), revision: z.string(), overwrite: z.boolean().optional() }),
  async ({ file, text, revision, overwrite }) => {
    if (!overwrite) return writeRevision(file, text, revision);
    await writeAtomic(file, text);
    return (await readRevision(file)).revision;
  },
);

/** Adds a job to the workspace. No existing file is touched. */
export const create = operation(z.object({ name: z.string(), text: z.string() }), async (input, { workspace }) => {
  const name = input.name.trim();
  if (!/^[^./\\\p{Cc}][^/\\\p{Cc}]{0,99}$/u.test(name)) {
    throw new UserError(`"${name}" cannot name a job file. Use up to 100 characters, with no slash or leading dot.`);
  }
  if (!isFileName(`${name}.yaml`)) throw new UserError(`Windows does not allow "${name}" as a file's name. Change it.`);
  const file = join(workspace, 'jobs', `${name}.yaml`);
  await writeRevision(file, input.text);
  return { name, file };
});

export const remove = operation(z.object({ file }), async ({ file }, { workspace }) => {
  if (dirname(resolve(file)) !== join(workspace, 'jobs') || !JOB_FILE.test(parse(file).base)) {
    throw new UserError(`${file} is not a job of this workspace, so it was not deleted.`);
  }
  await rm(file);
});

/** A path as the job file should write it: relative, so that the file is staged and the workspace can move. */
export const pathFrom = operation(z.object({ file, to: z.string() }), ({ file, to }) => {
  const path = relative(dirname(file), to).replaceAll(sep, '/');
  // On Windows, no relative path leads to another drive.
  return path.startsWith('../') || isAbsolute(path) ? path : `./${path}`;
});
