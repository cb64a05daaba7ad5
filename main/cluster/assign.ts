import { UserError } from '../support/errors';
import { type TextEdit, excerpt } from './diagnostic';
import { slotOf } from './gres/devices';
import { type NodeKind, recordOf } from './gres/kinds';
import type { GresRecord } from './gres/records';
import { compressHostlist, formatRanges } from './hostlist';
import { type ConfigFiles, type Device, coreCount } from './model';
import { addPair, appendLine, applyEdits, lineEndOf, removePair, replace, setValue } from './syntax/edit';
import { lastPair } from './syntax/lexer';
import { parseIds } from './syntax/values';
import { readRules } from './vehca/rules';

function coreEdits(files: ConfigFiles, { statement }: GresRecord, cores: number[]): TextEdit[] {
  const pair = lastPair(statement.pairs, 'Cores', 'CPUs');
  const value = formatRanges(cores);
  if (cores.length === 0) return pair ? [removePair(files, pair)] : [];
  return [pair ? setValue(pair, value) : addPair(statement, 'Cores', value)];
}

/** The line as it is written, for only some of its devices. */
function lineFor(files: ConfigFiles, { statement }: GresRecord, devices: string[], more: TextEdit[]): string {
  const { file, from, to, pairs } = statement;
  const count = lastPair(pairs, 'Count');
  const edits = [setValue(lastPair(pairs, 'File', 'Files')!, compressHostlist(devices)), ...more];
  if (count) edits.push(setValue(count, String(devices.length)));
  return applyEdits({ [file]: files[file].slice(0, to) }, edits)[file].slice(from);
}

/** Sets a device's near cores; none means any. A line of several devices is split, and keeps their order. */
export function assignCores(files: ConfigFiles, kind: NodeKind, device: Device, near: number[] | string): ConfigFiles {
  const written = String(near).replaceAll(' ', '');
  const cores = written === '' ? [] : parseIds(written, coreCount(kind.line.shape) - 1);
  if (!cores) {
    throw new UserError(
      `"${excerpt(written)}" is not a list of this node's cores, 0-${coreCount(kind.line.shape) - 1}.`,
    );
  }
  const record = recordOf(kind, device);
  if (!record) {
    throw new UserError(
      `${device.name} ${device.index} has no line in gres.conf. Add one with its File, then set its cores.`,
    );
  }
  const edits = coreEdits(files, record, cores);
  if (record.files.length === 1) return applyEdits(files, edits);
  const position = record.files.indexOf(device.file!);
  const parts = [record.files.slice(0, position), [device.file!], record.files.slice(position + 1)];
  const lines = parts.flatMap((part, index) =>
    part.length > 0 ? lineFor(files, record, part, index === 1 ? edits : []) : [],
  );
  return applyEdits(files, [replace(record.statement, lines.join(lineEndOf(files[record.statement.file])))]);
}

/** Sets the HCAs of a Vector Engine or, with no device, of host processes. */
export function assignHcas(
  files: ConfigFiles,
  kind: NodeKind,
  device: Device | undefined,
  hcas: string[],
): ConfigFiles {
  const file = kind.vehcaFile;
  const id = device ? String(slotOf(device)) : 'CPU';
  const value = hcas.join(',');
  const rules = readRules(files[file] ?? '', file).filter(({ isCpu, hasArrow }) => hasArrow && isCpu === !device);
  const owners = rules.filter(({ ids, isCpu }) => isCpu || ids.includes(id));
  const joined = device && rules.findLast((rule) => rule.value === value);
  const line = `${id} => ${value}`;

  let isPlaced = hcas.length === 0;
  const edits: TextEdit[] = [];
  if (joined) {
    const ids = [...new Set([...joined.ids, id])].sort((a, b) => Number(a) - Number(b));
    edits.push(replace(joined, `${ids.join(' ')} => ${value}`));
    isPlaced = true;
  }
  for (const rule of owners.filter((owner) => owner !== joined)) {
    const others = rule.isCpu ? [] : rule.ids.filter((other) => other !== id);
    const lines = [...(others.length > 0 ? [`${others.join(' ')} => ${rule.value}`] : []), ...(isPlaced ? [] : [line])];
    edits.push(lines.length > 0 ? replace(rule, lines.join('\n')) : removePair(files, rule));
    isPlaced = true;
  }
  return applyEdits(files, isPlaced ? edits : [appendLine(files, file, line)]);
}
