import { analyse } from '../../cluster/analyse';
import { PROLOG_FILE } from '../../cluster/layout';
import { generateFiles } from '../../cluster/generate/files';
import type { ClusterSpec } from '../../cluster/generate/spec';
import type { ConfigFiles } from '../../cluster/model';
import { UserError } from '../../support/errors';
import { readText } from '../../support/files';
import { locate } from '../../support/locations';

export function readProlog(): Promise<string> {
  return readText(locate('resources', 'cluster', PROLOG_FILE));
}

/** Refuses a form from which Slurm would refuse the files, such as one that names a node twice. */
export async function filesFromSpec(spec: ClusterSpec, knowsAffinity = true): Promise<ConfigFiles> {
  const files = generateFiles(spec, await readProlog(), knowsAffinity);
  const error = analyse(files).diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new UserError(`These nodes would not work: ${error.message}`);
  return files;
}
