import { groupBy, sum } from '../../support/collections';
import { didYouMean } from '../../support/suggest';
import { type Checking, type Span, offeredFix, safeFix } from '../diagnostic';
import { coreCount } from '../model';
import { atLeast } from '../release';
import { CHOICES, takes } from '../schema/choices';
import { type Document, recordsOf } from '../schema/document';
import { nodePair } from '../slurm/nodes';
import { listed } from '../syntax/hostlists';
import { type Pair, lastPair } from '../syntax/lexer';
import { parseList } from '../syntax/values';
import { checkCores, checkReach } from './check-cores';
import { type Comparison, agrees, checkCounts } from './check-counts';
import { checkAutoDetect, checkEachLine, checkTogether, filePair } from './check-records';
import { devicesOf } from './devices';
import type { GresFile, NodeKind } from './kinds';
import { MAX_DEVICES, isShared } from './records';
import { Twins } from './twins';

/** Returns the GRES names that Slurm keeps. */
function checkNames(
  { release, report }: Checking,
  slurm: Document,
  kinds: NodeKind[],
  gresFiles: GresFile[],
): Set<string> {
  const types = new Set(parseList(slurm.settings.text('GresTypes')));
  const lowered = new Set([...types].map((type) => type.toLowerCase()));
  if (types.has('shard') && !atLeast(release, '22.05')) {
    const message = `Shards need Slurm 22.05. On ${release} they are a plain count, and their jobs get no GPU.`;
    report.warning('newer-value', slurm.settings.pair('GresTypes')!, message);
  }
  const reported = new Set<string>();
  function refuse(name: string, at: Span): void {
    if (!slurm.complete || reported.has(`${at.file} ${name}`) || report.isFull('error', 'gres-not-in-types')) return;
    reported.add(`${at.file} ${name}`);
    const hint = didYouMean(name, types);
    const edits = slurm.settings.addWord('GresTypes', name);
    const make = name === 'gpu' && hint === '' ? safeFix : offeredFix;
    const fix = edits.length > 0 ? make(`Add ${name} to GresTypes`, ...edits) : undefined;
    report.error('gres-not-in-types', at, `GresTypes does not list ${name}, so no job can get it.${hint}`, fix);
  }
  for (const { line } of kinds) {
    for (const { name } of line.gres ?? []) if (!types.has(name)) refuse(name, nodePair(line, 'Gres')!);
  }
  for (const { records } of gresFiles) {
    for (const { name, statement } of records) {
      if (name !== undefined && !lowered.has(name)) refuse(name, lastPair(statement.pairs, 'Name')!);
    }
  }
  return types;
}

/** A detector that the release lacks finds nothing, which matters where no line gives the GPUs. */
function checkDetector({ release, report }: Checking, kind: NodeKind, pair: Pair | undefined): boolean {
  if (!pair || pair.value.toLowerCase() === 'off') return false;
  const isNeeded =
    kind.line.gres?.some(({ name }) => name === 'gpu') &&
    !kind.records.some(({ name, files }) => name === 'gpu' && files.length > 0);
  if (isNeeded && !takes(CHOICES.gres!.AutoDetect!, pair.value, release)) {
    const message = `On Slurm ${release} this finds no GPUs on ${listed(kind.names)}, so the node drains.`;
    report.error('autodetect', pair, message);
  }
  return true;
}

function comparisonsOf(checking: Checking, kind: NodeKind): Comparison[] {
  const detector = checkAutoDetect(checking, kind.records) ?? kind.gresFile.document.settings.pair('AutoDetect');
  const isDetected = checkDetector(checking, kind, detector);
  const byName = new Map<string, Comparison>();
  function about(name: string): Comparison {
    if (!byName.has(name)) byName.set(name, { kind, name, entries: [], records: [], isDetected, severity: 'error' });
    return byName.get(name)!;
  }
  for (const entry of kind.line.gres ?? []) if (entry.count > 0) about(entry.name).entries.push(entry);
  for (const record of kind.records) if (record.name !== undefined) about(record.name).records.push(record);
  const devices = (kind.line.gres ?? []).map(({ name, count }) => (name === 'gpu' ? Math.min(count, MAX_DEVICES) : 1));
  const listedThings = kind.records.map(({ files, cores }) => files.length + (cores?.length ?? 0) / 32);
  checking.budget.spend(sum(devices) + sum(listedThings) + devices.length * kind.records.length);
  return [...byName.values()];
}

/** Lines without NodeName are for whichever nodes hold the file, which the folder does not say. */
function isUnaddressed({ kind, records }: Comparison): boolean {
  return kind.gresFile.file === 'gres.conf' && records.length > 0 && records.every(({ nodes }) => !nodes);
}

function checkAbsentFile({ report }: Checking, { kind }: Comparison, isShipped: boolean): void {
  const { line, names } = kind;
  const at = nodePair(line, 'Gres')!;
  if (line.shape.state.startsWith('CLOUD')) {
    const message = `The controller needs a gres.conf for the cloud node ${listed(names)}, or it comes up invalid.`;
    report.error('no-gres-conf', at, message);
  } else {
    const message = `There is no gres.conf here. Unless ${listed(names)} has one with its GPUs, the node drains.`;
    report.add(isShipped ? 'error' : 'warning', 'no-gres-conf', at, message);
  }
}

function checkStrangers({ report }: Checking, { kind, name, records }: Comparison, isShipped: boolean): void {
  const record = records.find(({ files }) => files.length > 0);
  if (!record) return;
  const cause = isShipped ? 'Every node gets this file, and the line has no NodeName' : 'The line has no NodeName';
  const holder = `${listed(kind.names)} has no ${name}`;
  const outcome = `${isShipped ? 'its' : 'if it holds this file, its'} slurmd waits for ${record.files[0]} and stops`;
  report.add(
    isShipped ? 'error' : 'warning',
    'device-missing',
    filePair(record),
    `${cause}. ${holder}, so ${outcome}.`,
  );
}

/** What holds for all the nodes. */
interface Setting {
  slurm: Document;
  /** GresTypes. */
  types: Set<string>;
  /** Whether the controller sends its gres.conf to every node. */
  isShipped: boolean;
  hasFrontEnd: boolean;
  socketsRedefined: boolean;
  /** Names that lines without NodeName give, and that some node declares, or declares exactly. */
  declared: Set<string>;
  satisfied: Set<string>;
}

/** Why a disagreement may not be a fault. */
function doubtAbout(comparison: Comparison, { isShipped, hasFrontEnd, satisfied }: Setting): string | undefined {
  if (hasFrontEnd) return ' Behind a front end, no slurmd reports these devices.';
  if (comparison.kind.line.shape.state === 'FUTURE') return ' That matters once the node leaves State=FUTURE.';
  if (!isUnaddressed(comparison) || isShipped || !satisfied.has(comparison.name) || agrees(comparison))
    return undefined;
  return ' If these nodes have a gres.conf of their own, put it in nodes/NAME/gres.conf.';
}

function checkName(checking: Checking, setting: Setting, comparison: Comparison, gpus: Comparison | undefined): void {
  const { kind, name, entries, records, isDetected } = comparison;
  const isKept = setting.types.has(name) || !setting.slurm.complete;
  if (isKept) {
    kind.gres = kind.gres.concat(entries);
    kind.devices = kind.devices.concat(devicesOf(entries, records, coreCount(kind.line.shape), isDetected));
  } else if (name !== 'gpu') {
    // Slurm drops a name that GresTypes lacks, and that is reported.
    return;
  }
  if (records.length > 0) checkTogether(checking, records, gpus?.records ?? []);
  if (isShared(name) && entries.length > 0 && !gpus?.entries.length) {
    const message = `${name} divides GPUs, but ${listed(kind.names)} has no gpu in Gres, so the node drains.`;
    checking.report.error('shared-without-gpu', nodePair(kind.line, 'Gres')!, message);
  }
  if (entries.length === 0 && isUnaddressed(comparison) && setting.declared.has(name)) {
    return checkStrangers(checking, comparison, setting.isShipped);
  }
  comparison.doubt = doubtAbout(comparison, setting);
  if (comparison.doubt) comparison.severity = 'warning';
  for (const record of records) checkCores(checking, kind, record, comparison.severity, setting.socketsRedefined);
  if (name === 'gpu') checkReach(checking, kind, records);
  const { document } = kind.gresFile;
  if (!document.present && name === 'gpu') checkAbsentFile(checking, comparison, setting.isShipped);
  const hasNameless = kind.records.some((record) => record.broken && record.name === undefined);
  if (document.complete && kind.line.gres && !hasNameless) checkCounts(checking, comparison);
}

/** Checks gres.conf against the node lines, and gives each kind of node its GRES and devices. */
export function checkGres(checking: Checking, slurm: Document, kinds: NodeKind[], gresFiles: GresFile[]): void {
  const holders = kinds.filter(({ records }) => records.some(({ nodes }) => !nodes));
  const unaddressed = holders.flatMap((kind) => comparisonsOf(checking, kind)).filter(isUnaddressed);
  const setting: Setting = {
    slurm,
    types: checkNames(checking, slurm, kinds, gresFiles),
    isShipped: slurm.settings.has('SlurmctldParameters', 'enable_configless'),
    hasFrontEnd: recordsOf(slurm, 'FrontendName').length > 0,
    socketsRedefined: /(l3cache|numa_node)_as_socket/i.test(slurm.settings.text('SlurmdParameters') ?? ''),
    declared: new Set(unaddressed.filter(({ entries }) => entries.length > 0).map(({ name }) => name)),
    satisfied: new Set(unaddressed.filter(agrees).map(({ name }) => name)),
  };
  const nodeTypes = new Set([...new Set(kinds.map(({ line }) => line.gres))].flat().map((gres) => gres?.type ?? null));
  for (const { records } of gresFiles) checkEachLine(checking, records, nodeTypes);
  if (kinds.length === 0) checkWithoutNodes(checking, gresFiles);
  const faultless = new Twins();
  for (const kind of kinds) {
    if (faultless.equip(kind)) continue;
    const before = checking.report.calls;
    const comparisons = comparisonsOf(checking, kind);
    const gpus = comparisons.find(({ name }) => name === 'gpu');
    for (const comparison of comparisons) checkName(checking, setting, comparison, gpus);
    if (checking.report.calls === before) faultless.add(kind);
  }
}

/** With no slurm.conf to name the nodes, lines with the same NodeName still belong together. */
function checkWithoutNodes(checking: Checking, gresFiles: GresFile[]): void {
  for (const { records } of gresFiles) {
    const groups = groupBy(
      records.filter(({ name }) => name !== undefined),
      ({ name, nodes, statement }) => `${name} ${nodes ? statement.head!.value : ''}`,
    );
    for (const group of groups.values()) checkTogether(checking, group, []);
  }
}
