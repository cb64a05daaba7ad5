import { UserError } from '../main/support/errors';
import { outputOf, run } from './process';

/** Installs conda-forge's `packages` in the folder `prefix`. `purpose` says why, should micromamba be absent. */
export function installFromCondaForge(prefix: string, packages: string[], purpose: string): void {
  if (outputOf('micromamba', ['--version']) === undefined) throw new UserError(`${purpose} Install micromamba.`);
  run('micromamba', ['create', '--quiet', '--yes', '--prefix', prefix, '-c', 'conda-forge', ...packages]);
}
