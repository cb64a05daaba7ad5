import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { isFileName } from '../support/file-names';
import { readRevision, writeRevision } from '../support/files';
import { operation } from './operation';

const FILE_NAME = /^[^/\\.][^/\\]*\.(ya?ml|json)$/i;
const file = z
  .string()
  .regex(FILE_NAME, 'give a file name with no folder that ends in .yaml or .json')
  .refine(isFileName, 'Windows does not allow this name');

/** The file names of the tensor programs in the workspace's programs/ folder. */
export const list = operation(z.object({}), async (_, { workspace }) => {
  const folder = join(workspace, 'programs');
  return existsSync(folder) ? (await readdir(folder)).filter((name) => FILE_NAME.test(name)).sort() : [];
});

export const read = operation(z.object({ file }), ({ file }, { workspace }) =>
  readRevision(join(workspace, 'programs', file)),
);

export const save = operation(
  z.object({ file, text: z.string(), revision: z.string().optional() }),
  ({ file, text, revision }, { workspace }) => writeRevision(join(workspace, 'programs', file), text, revision),
);
