import { type Checking, excerpt, offeredFix, placeOf, safeFix } from '../diagnostic';
import { removePair, setValue } from '../syntax/edit';
import { type Pair, lastPair } from '../syntax/lexer';
import { parseList } from '../syntax/values';
import { type GresRecord, MAX_DEVICES, isShared } from './records';

const REFUSAL = 'slurmd will not start';

/** The rule of NEC's plugin, except that AMD's Vega is left a GPU. */
export function isVectorEngine(type: string | null): boolean {
  return type !== null && type.startsWith('ve') && !type.startsWith('vega');
}

export function filePair({ statement }: GresRecord): Pair {
  return lastPair(statement.pairs, 'File', 'Files') ?? statement.pairs[0]!;
}

function envFlagsOf({ statement }: GresRecord): { pair: Pair; flags: string[] } | undefined {
  const pair = lastPair(statement.pairs, 'Flags');
  if (!pair) return undefined;
  const flags = parseList(pair.value.toLowerCase()).filter((flag) => flag.endsWith('_env'));
  return flags.length > 0 ? { pair, flags: flags.sort() } : undefined;
}

/** Faults that one line has by itself. */
export function checkRecord({ report }: Checking, record: GresRecord): void {
  const env = envFlagsOf(record);
  if (env && env.flags.length > 1 && env.flags.includes('no_gpu_env')) {
    report.error('gres-flags', env.pair, `no_gpu_env excludes the other _env flags, so ${REFUSAL}.`);
  }
  if (record.name !== 'gpu') return;
  const type = lastPair(record.statement.pairs, 'Type');
  if (record.files[0]?.includes('/veslot') && !isVectorEngine(record.type)) {
    const lower = type?.value.toLowerCase() ?? '';
    const fix = isVectorEngine(lower) ? safeFix(`Write Type=${lower}`, setValue(type!, lower)) : undefined;
    const message = 'A Vector Engine needs a Type that begins with a lower-case "ve", or its jobs get no VE variables.';
    report.error('ve-type', type ?? filePair(record), message, fix);
  } else if (type?.value.startsWith('vega')) {
    report.info(
      've-type',
      type,
      `NEC's plugin takes ${excerpt(type.value)} for a Vector Engine, as it begins with "ve".`,
    );
  }
}

function checkUniform({ report }: Checking, records: GresRecord[]): void {
  const first = records[0]!;
  const differs = (has: (record: GresRecord) => boolean, key: string): void => {
    const odd = records.some(has) && records.find((record) => !has(record));
    if (!odd) return;
    const other = placeOf(records.find(has)!.source);
    const message = `This ${first.name} line has no ${key} while ${other} has, so ${REFUSAL}.`;
    report.error('gres-mixed', odd.statement, message);
  };
  differs(({ files }) => files.length > 0, 'File');
  differs(({ type }) => type !== null, 'Type');
  if (records.every(({ files, type }) => files.length === 0 && type === null)) {
    const message = `${first.name} is at ${placeOf(first.source)} too, with no File or Type, so ${REFUSAL}.`;
    for (const { statement } of records.slice(1)) report.error('gres-duplicate', statement, `${message} Add File.`);
  }
  let earlier: string | undefined;
  for (const env of records.map(envFlagsOf)) {
    if (!env) continue;
    earlier ??= env.flags.join();
    if (env.flags.join() !== earlier) {
      report.error('gres-flags', env.pair, `An earlier line of this node has other _env flags, so ${REFUSAL}.`);
    }
  }
}

function checkDevices({ files, report }: Checking, records: GresRecord[]): void {
  const owners = new Map<string, GresRecord>();
  for (const record of records) {
    for (const file of record.files) {
      const owner = owners.get(file);
      if (!owner) {
        owners.set(file, record);
        continue;
      }
      const message = `${excerpt(file)} is at ${placeOf(owner.source)} too, so a device is lost or given out twice.`;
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
  if (sound.length > 1) checkUniform(checking, sound);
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

export function checkAutoDetect({ report }: Checking, records: GresRecord[]): string | undefined {
  let first: Pair | undefined;
  for (const { autoDetect } of records) {
    first ??= autoDetect;
    if (autoDetect && autoDetect.value.toLowerCase() !== first!.value.toLowerCase()) {
      report.error('autodetect', autoDetect, `${placeOf(first!)} gives this node another AutoDetect, so ${REFUSAL}.`);
    }
  }
  return first?.value;
}
