import { type Checking, NO_SLURMD, excerpt, offeredFix, safeFix } from '../diagnostic';
import { atLeast } from '../release';
import { type Document, isUnknown } from '../schema/document';
import { removePair, setKey } from '../syntax/edit';
import type { Hostlists } from '../syntax/hostlists';
import { type Pair, type Statement, lastPair } from '../syntax/lexer';
import { parseCount, parseIds } from '../syntax/values';

export const MAX_DEVICES = 1024;

/** One line of gres.conf. */
export interface GresRecord {
  statement: Statement;
  /** Its place among the lines of its file and that file's Includes. */
  order: number;
  /** The `order` of the first faultless line that says the same of other nodes, or else its own. */
  wording: number;
  /** Undefined when the line is for whichever node holds the file. */
  nodes?: string[];
  /** In lower case. Undefined on a line that only sets AutoDetect. */
  name?: string;
  type: string | null;
  /** One entry for each device. */
  files: string[];
  count: number;
  cores?: number[];
  autoDetect?: Pair;
  /** Its fault is reported already, and what it describes is not known. */
  broken: boolean;
}

/** MPS and shards divide a GPU, so their count is not a number of devices. */
export function isShared(name: string | undefined): boolean {
  return name === 'mps' || name === 'shard';
}

function readFiles({ report }: Checking, hostlists: Hostlists, pairs: Pair[]): string[] | undefined {
  const single = lastPair(pairs, 'File', 'Files');
  const multiple = lastPair(pairs, 'MultipleFiles');
  const pair = single ?? multiple;
  if (!pair) return [];
  if (single && multiple) {
    report.error('gres-files', multiple, `File and MultipleFiles exclude each other, so ${NO_SLURMD}.`);
  }
  const files = hostlists.expand(pair.value, pair, NO_SLURMD, MAX_DEVICES);
  const relative = files?.find((file) => !file.startsWith('/'));
  if (relative !== undefined) {
    report.error(
      'device-missing',
      pair,
      `${excerpt(relative)} is not a full path, so slurmd cannot find it and stops.`,
    );
  }
  if (single || !files) return files;
  if (files.length < 2) {
    const message = `MultipleFiles needs at least two files, so ${NO_SLURMD}.`;
    report.error('gres-files', pair, message, safeFix('Write File', setKey(pair, 'File')));
  }
  return [pair.value];
}

function readCount({ files, report }: Checking, pairs: Pair[], name: string, devices: number): number | undefined {
  const pair = lastPair(pairs, 'Count');
  if (!pair) return devices || 1;
  const count = parseCount(pair.value);
  if (count === undefined) {
    report.error('bad-number', pair, `Count=${excerpt(pair.value)} is not a count such as 4 or 16G, so ${NO_SLURMD}.`);
  } else if (devices > 0 && count !== devices && !isShared(name)) {
    const fix = offeredFix('Remove Count', removePair(files, pair));
    report.error('gres-count-files', pair, `Count=${pair.value} but File names ${devices}, so ${NO_SLURMD}.`, fix);
    return undefined;
  }
  return count;
}

export function badCoresOutcome(release: string): string {
  return atLeast(release, '24.11')
    ? 'the node drains'
    : 'Slurm discards the list and jobs get cores far from the device';
}

function readCores(
  { release, report, budget }: Checking,
  pairs: Pair[],
  known: Map<string, number[]>,
): GresRecord['cores'] {
  const pair = lastPair(pairs, 'Cores', 'CPUs');
  if (!pair) return undefined;
  if (pair.key === 'CPUs' && !lastPair(pairs, 'Cores')) {
    const message = 'CPUs is the old name of Cores, and it counts cores too.';
    report.info('deprecated', pair, message, safeFix('Write Cores', setKey(pair, 'Cores')));
  }
  const ids = known.get(pair.value) ?? parseIds(pair.value, 8191);
  if (!known.has(pair.value)) budget.spend(ids?.length ?? 0);
  if (ids) known.set(pair.value, ids);
  else
    report.error(
      'cores-range',
      pair,
      `${excerpt(pair.value)} is not a list of cores such as 0-15, so ${badCoresOutcome(release)}.`,
    );
  return ids;
}

function checkLinks({ report }: Checking, pairs: Pair[], devices: number): void {
  const pair = lastPair(pairs, 'Links', 'Link');
  if (!pair) return;
  if (!/^(-1|\d+)(,(-1|\d+))*$/.test(pair.value) || pair.value.split('-1').length !== 2) {
    report.warning('gres-links', pair, 'Slurm ignores Links unless it is a count for each device, with -1 for itself.');
  } else if (devices > 1) {
    report.warning('gres-links', pair, `Links describes one device, but this line has ${devices}. Give each a line.`);
  }
}

export function readRecords(checking: Checking, document: Document, hostlists: Hostlists): GresRecord[] {
  const { report } = checking;
  const knownCores = new Map<string, number[]>();
  const faultless = new Map<Statement | undefined, GresRecord>();

  function read(statement: Statement, order: number, nodes: string[] | undefined): GresRecord {
    const { pairs } = statement;
    const name = lastPair(pairs, 'Name')?.value.toLowerCase();
    const autoDetect = lastPair(pairs, 'AutoDetect');
    if (name === undefined && !autoDetect) {
      report.error('gres-no-name', pairs[0], 'The line has no Name, so Slurm drops it and its devices. Add Name=gpu.');
    }
    if (autoDetect && !nodes) {
      report.warning('autodetect', autoDetect, 'After Name, AutoDetect is ignored. Start the line with NodeName.');
    }
    const files = readFiles(checking, hostlists, pairs);
    const count = readCount(checking, pairs, name ?? '', files?.length ?? 0);
    checkLinks(checking, pairs, files?.length ?? 0);
    return {
      statement,
      order,
      wording: order,
      nodes,
      name,
      type: lastPair(pairs, 'Type')?.value ?? null,
      files: files ?? [],
      count: count ?? files?.length ?? 0,
      cores: readCores(checking, pairs, knownCores),
      autoDetect: nodes && autoDetect,
      broken: !files || count === undefined || (!name && !autoDetect) || !!statement.stray || pairs.some(isUnknown),
    };
  }

  return document.records.map((statement, order) => {
    const head = statement.head!;
    const nodes = head.key === 'NodeName' ? (hostlists.expand(head.value, head, NO_SLURMD) ?? []) : undefined;
    const original = faultless.get(statement.original);
    if (original) return { ...original, statement, order, nodes };
    const before = report.calls;
    const record = read(statement, order, nodes);
    if (report.calls === before && !record.autoDetect) faultless.set(statement.original ?? statement, record);
    return record;
  });
}
