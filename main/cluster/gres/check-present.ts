import { type Diagnostic, Report } from '../diagnostic';
import { filePair } from './check-records';
import type { NodeKind } from './kinds';

/** On the node itself, whether its device files exist. Nowhere else can that be known. */
export function checkPresent(kind: NodeKind, node: string, exists: (path: string) => boolean): Diagnostic[] {
  const report = new Report();
  for (const record of kind.records) {
    const absent = record.files.find((file) => !/[,[]/.test(file) && !exists(file));
    if (absent === undefined) continue;
    const message = `${absent} does not exist on this machine, ${node}, so its slurmd will not start.`;
    report.error('device-missing', filePair(record), message);
  }
  return report.sorted([]);
}
