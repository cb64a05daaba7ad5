import { type Checking, NO_SLURMD, excerpt, offeredFix, placeOf, safeFix } from '../diagnostic';
import { isVectorEngine } from '../model';
import { atLeast } from '../release';
import { removePair, setValue } from '../syntax/edit';
import { type Pair, lastPair } from '../syntax/lexer';
import { parseList } from '../syntax/values';
import { type GresRecord, MAX_DEVICES, isShared } from './records';

export function filePair({ statement }: GresRecord): Pair {
  return lastPair(statement.pairs, 'File', 'Files') ?? statement.head!;
}

function envFlagsOf({ statement }: GresRecord): { pair: Pair; flags: string[] } | undefined {
  const pair = lastPair(statement.pairs, 'Flags');
  if (!pair) return undefined;
  const flags = parseList(pair.value.toLowerCase()).filter((flag) => flag.endsWith('_env'));
  return flags.length > 0 ? { pair, flags: flags.sort() } : undefined;
}

function checkLine({ report }: Checking, record: GresRecord, declared: Set<string | null>): void {
  const env = envFlagsOf(record);
  if (env && env.flags.length > 1 && env.flags.includes('no_gpu_env')) {
    report.error('gres-flags', env.pair, `no_gpu_env excludes the other _env flags, so ${NO_SLURMD}.`);
  }
  if (record.name !== 'gpu') return;
  const name = lastPair(record.statement.pairs, 'Name')!;
  if (name.value !== 'gpu' && record.files.length > 0) {
    const message = `Slurm does not count ${name.value} as gpu, so the node drains or its jobs get no device.`;
    report.error('gres-name-case', name, message, safeFix('Write Name=gpu', setValue(name, 'gpu')));
  }
  const type = lastPair(record.statement.pairs, 'Type');
  if (record.files[0]?.includes('/veslot') && !isVectorEngine(record.type)) {
    const lower = type?.value.toLowerCase() ?? '';
    const isWanted = isVectorEngine(lower) && declared.has(lower) && !declared.has(record.type);
    const fix = isWanted ? safeFix(`Write Type=${lower}`, setValue(type!, lower)) : undefined;
    const message =
      'A Vector Engine needs a Type that begins with a lower-case "ve", here and in Gres, ' +
      'or its jobs get no VE variables.';
    report.error('ve-type', type ?? filePair(record), message, fix);
  } else if (type?.value.startsWith('vega')) {
    report.info(
      've-type',
      type,
      `NEC's plugin takes ${excerpt(type.value)} for a Vector Engine, as it begins with "ve".`,
    );
  }
}

/** Faults that a line has by itself. `declared` has the types that node lines name. */
export function checkEachLine(checking: Checking, records: GresRecord[], declared: Set<string | null>): void {
  const faultless = new Set<number>();
  for (const record of records) {
    if (faultless.has(record.wording)) continue;
    const before = checking.report.calls;
    checkLine(checking, record, declared);
    if (checking.report.calls === before) faultless.add(record.wording);
  }
}

function checkUniform({ report }: Checking, records: GresRecord[]): void {
  const first = records[0]!;
  const differs = (has: (record: GresRecord) => boolean, key: string): void => {
    const odd = records.some(has) && records.find((record) => !has(record));
    if (!odd) return;
    const other = placeOf(records.find(has)!.statement);
    const message = `This ${first.name} line has no ${key} while ${other} has, so ${NO_SLURMD}.`;
    report.error('gres-mixed', odd.statement, message);
  };
  differs(({ files }) => files.length > 0, 'File');
  differs(({ type }) => type !== null, 'Type');
  if (records.every(({ files, type }) => files.length === 0 && type === null)) {
    const message = `${first.name} is at ${placeOf(first.statement)} too, with no File or Type, so ${NO_SLURMD}.`;
    for (const { statement } of records.slice(1)) report.error('gres-duplicate', statement, `${message} Add File.`);
  }
}

/** A line's _env flags must be those of the line before. A first gpu line without Flags has Slurm's defaults. */
function checkEnvFlags({ release, report }: Checking, records: GresRecord[]): void {
  if (!atLeast(release, '21.08') || !records.some(({ statement }) => lastPair(statement.pairs, 'Flags'))) return;
  const isByType = !atLeast(release, '22.05');
  let earlier: { record: GresRecord; flags?: string } | undefined;
  for (const record of records.toSorted((a, b) => a.order - b.order)) {
    const env = envFlagsOf(record);
    if (!env) {
      if (record.name === 'gpu' && !isByType) earlier ??= { record };
      continue;
    }
    if (earlier && earlier.flags !== env.flags.join() && !(isByType && earlier.record.type !== record.type)) {
      const other = `${placeOf(earlier.record.statement)} has ${earlier.flags ?? 'no _env flags'}`;
      report.error('gres-flags', env.pair, `${other}, so ${NO_SLURMD}. Give a node's lines the same ones.`);
    }
    earlier = { record, flags: env.flags.join() };
  }
}

function checkDevices({ files, report }: Checking, records: GresRecord[]): void {
  const owners = new Map<string, GresRecord>();
  const outcome = `a device is lost or given out twice, or ${NO_SLURMD}`;
  for (const record of records) {
    for (const file of record.files) {
      const owner = owners.get(file);
      if (!owner) {
        owners.set(file, record);
        continue;
      }
      const message = `${excerpt(file)} is at ${placeOf(owner.statement)} too, so ${outcome}.`;
      const fix = owner === record ? undefined : offeredFix('Remove this line', removePair(files, record.statement));
      report.error('duplicate-device', filePair(record), message, fix);
    }
    if (owners.size > MAX_DEVICES) {
      return report.error('gres-files', record.statement, `A node may have ${MAX_DEVICES} devices, so it drains.`);
    }
  }
}

/** Faults between the lines that one node has for one name. */
export function checkTogether(checking: Checking, records: GresRecord[], gpus: GresRecord[]): void {
  const sound = records.filter(({ broken }) => !broken);
  if (sound.length > 1) {
    checkUniform(checking, sound);
    checkEnvFlags(checking, sound);
  }
  checkDevices(checking, sound);
  if (!isShared(records[0]!.name) || !gpus.some(({ files }) => files.length > 0)) return;
  const gpuFiles = new Set(gpus.flatMap(({ files }) => files));
  for (const record of sound) {
    const foreign = record.files.find((file) => !gpuFiles.has(file));
    if (foreign === undefined) continue;
    const message = `No gpu line has ${excerpt(foreign)}, so Slurm discards its ${record.name} count.`;
    checking.report.error('shared-without-gpu', filePair(record), message);
  }
}

export function checkAutoDetect({ report }: Checking, records: GresRecord[]): Pair | undefined {
  let first: Pair | undefined;
  for (const { autoDetect } of records) {
    first ??= autoDetect;
    if (autoDetect && autoDetect.value.toLowerCase() !== first!.value.toLowerCase()) {
      report.error('autodetect', autoDetect, `${placeOf(first!)} gives this node another AutoDetect, so ${NO_SLURMD}.`);
    }
  }
  return first;
}
