import { existsSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { PROLOG_FILE } from '../cluster/layout';
import { locate } from '../support/locations';
import { defaultWorkspace } from './workspace/location';
import { operation } from './operation';

async function copyExamples(workspace: string): Promise<void> {
  await cp(locate('resources', 'example'), workspace, { recursive: true, force: false });
  await cp(locate('resources', PROLOG_FILE), join(workspace, 'clusters', 'aurora', PROLOG_FILE), { force: false });
}

/** Creates the folder if it is missing. The default workspace starts with the examples. */
export const open = operation(z.object({}), async (_, { workspace }) => {
  await mkdir(workspace, { recursive: true });
  const unused = !['clusters', 'jobs'].some((folder) => existsSync(join(workspace, folder)));
  if (unused && workspace === defaultWorkspace()) await copyExamples(workspace);
  return { path: workspace, name: basename(workspace) };
});

/** Adds the example clusters, jobs and programs. No existing file is touched. */
export const addExamples = operation(z.object({}), async (_, { workspace }) => {
  await copyExamples(workspace);
  return { path: workspace };
});
