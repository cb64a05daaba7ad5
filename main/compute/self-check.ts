import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { CaseResult } from './conformance/check';
import type { Device, DeviceKind } from './device';
import type { Precision } from './dtype';
import { modulePath } from './native/addon';

/** Which conformance cases to run. */
export type Scope = 'quick' | `wide ${Precision}` | 'all';

export async function selfCheck(device: Device, scope: Scope): Promise<CaseResult[]> {
  const [{ BASIC_CASES, fusedCases }, { checkCase }] = await Promise.all([
    import('./conformance/suite'),
    import('./conformance/check'),
  ]);
  const cases = [...BASIC_CASES, ...fusedCases(device.info.kernels)];
  const chosen = cases.filter(({ quick }) => scope === 'all' || quick === (scope === 'quick' || scope));
  return chosen.map((each) => checkCase(device, each));
}

/** An empty file whose name stands for one device of one machine, and one build. Clusters share home folders. */
function passMark(kind: DeviceKind, { info }: Device, scope: Scope): string {
  const { size, mtimeMs } = statSync(modulePath(kind));
  const identity = JSON.stringify([
    hostname(),
    kind,
    info.ordinal,
    info.name,
    size,
    mtimeMs,
    scope.startsWith('wide') && scope,
  ]);
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return join(cache, 'slipway', 'devices-1', createHash('sha256').update(identity).digest('hex'));
}

/** The first case that the device fails. Only passes are remembered, so that a mended device is trusted again. */
export async function firstFailure(
  kind: DeviceKind,
  device: Device,
  { afresh = false, scope = 'quick' }: { afresh?: boolean; scope?: Scope } = {},
): Promise<CaseResult | undefined> {
  const mark = passMark(kind, device, scope);
  if (!afresh && existsSync(mark)) return undefined;
  const failure = (await selfCheck(device, scope)).find(({ outcome }) => outcome === 'failed');
  // Without a folder to write in, the check simply runs each time.
  await (
    failure ? rm(mark, { force: true }) : mkdir(dirname(mark), { recursive: true }).then(() => writeFile(mark, ''))
  ).catch(() => undefined);
  return failure;
}
