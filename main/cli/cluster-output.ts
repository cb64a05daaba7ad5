import type { Diagnostic } from '../api/clusters';
import { formatCount } from '../support/units';
import { printable } from './table';

export const RELEASE_OPTION = [
  '--slurm <release>',
  "the Slurm release, 20.11 to 26.05 (default: the cluster's own, else the newest)",
] as const;

export function formatDiagnostic({ file, line, severity, code, message }: Diagnostic): string {
  return printable(`${file}:${line}: ${severity}: ${message} [${code}]`);
}

export function countProblems(diagnostics: Diagnostic[]): string {
  const count = (severity: string): string =>
    formatCount(diagnostics.filter((diagnostic) => diagnostic.severity === severity).length, severity);
  return `${count('error')}, ${count('warning')}`;
}
