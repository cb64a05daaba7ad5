import { formatRanges } from '../../cluster/hostlist';
import { coreCount } from '../../cluster/model';
import { commonEnvironment, deviceVariable } from '../environment';
import type { Group } from '../job';
import { JobError } from '../job-error';
import type { Plan, Segment } from '../plan';
import type { Program } from './program';
import { defineFunction, offsetBy, quote, shifted, type Lines } from './shell';
import { quoteWithSweep } from './sweep';

/** The function reaches the ranks in one variable, which Linux limits to 128 KiB. */
const MAX_FUNCTION_BYTES = 100 * 1024;

/** A segment as one launch sees it. */
export interface Part {
  segment: Segment;
  group: Group;
  /** The shell function that each of its ranks runs. */
  name: string;
  /** The launcher's number for its first rank. */
  firstTask: number;
}

/** The segments that start together: the MPI world, or the rest. */
export interface Launch {
  isMpi: boolean;
  parts: Part[];
}

/** How one launcher starts the launches of a plan. */
export interface Launching {
  /** An arithmetic expression for the launcher's number of the current rank. */
  taskNumber(launch: Launch): string;
  /** Functions and settings, written once. */
  definitions: Lines;
  /** Run for each point of a sweep. Its status is the job's. */
  commands: Lines;
}

/** MPI_Init would wait for ever for a process that is in the world but never calls it, so those start apart. */
export function launchesOf(plan: Plan): Launch[] {
  const taken = new Set<string>();
  const nameFor = (group: Group): string => {
    const stem = `rank_${group.name.replace(/\W+/g, '_').replace(/^_|_$/g, '').slice(0, 40) || 'group'}`;
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}_${copy}`;
    taken.add(name);
    return name;
  };
  return [true, false].flatMap((isMpi) => {
    const parts: Part[] = [];
    let firstTask = 0;
    for (const segment of plan.segments) {
      const group = plan.job.groups[segment.group];
      if ((group.isMpi || plan.usesNecMpi) !== isMpi) continue;
      parts.push({ segment, group, name: nameFor(group), firstTask });
      firstTask += segment.ranks;
    }
    return parts.length > 0 ? [{ isMpi, parts }] : [];
  });
}

/** The rank's place among its segment's ranks on its node. */
function localNumber(plan: Plan, { firstRank, nodes }: Segment): string {
  if (plan.allocation !== 'shared' && !plan.usesNecMpi) return 'SLURM_LOCALID';
  const inSegment = offsetBy('SLIPWAY_RANK', -firstRank);
  if (nodes.length === 1) return inSegment;
  return `${firstRank > 0 ? `(${inSegment})` : inSegment} % ${nodes[0].length}`;
}

function bindCores(plan: Plan, segment: Segment): Lines {
  if (plan.allocation !== 'shared' || plan.usesNecMpi) return [];
  const slots = segment.nodes[0];
  const node = plan.components[0].nodes[0];
  if (plan.site.scheduler === 'none' && slots[0].cores.length === coreCount(node)) return [];
  const table = slots.map((slot) => `'${formatRanges(slot.corePositions)}'`);
  if (table.length === 1) return [`use_cores ${table[0]}`];
  return [`local core_table=(${table.join(' ')})`, `use_cores "\${core_table[${localNumber(plan, segment)}]}"`];
}

/** Lines that leave the positions of the rank's devices in words for pick_devices. */
function devicePositions(plan: Plan, segment: Segment): [Lines, string] {
  const slots = segment.nodes[0];
  const width = slots[0].devices.length;
  if (plan.components[segment.component].isPerTask) {
    const first = width === 1 ? 'SLURM_LOCALID' : `SLURM_LOCALID * ${width}`;
    return [[], slots[0].devicePositions.map((position) => `"$((${offsetBy(first, position)}))"`).join(' ')];
  }
  const table = slots.map((slot) => slot.devicePositions.join(' '));
  if (new Set(table).size === 1) return [[], table[0]!];
  const lookUp = `local device_table=(${table.join(' ')})`;
  const local = localNumber(plan, segment);
  const start = width === 1 ? local : `(${local}) * ${width}`;
  return [[lookUp], width === 1 ? `"\${device_table[${start}]}"` : `"\${device_table[@]:${start}:${width}}"`];
}

function bindDevices(plan: Plan, { segment, group }: Part): Lines {
  const variable = deviceVariable(group, segment);
  if (!variable) {
    const mustHide = !group.gpus && !plan.usesNecMpi && plan.components[segment.component].devices > 0;
    return mustHide ? ["export CUDA_VISIBLE_DEVICES='' ROCR_VISIBLE_DEVICES=''"] : [];
  }
  const [lookUp, positions] = devicePositions(plan, segment);
  const held = variable === 'CUDA_VISIBLE_DEVICES' ? `$${variable}` : `\${${variable}:-$CUDA_VISIBLE_DEVICES}`;
  const renumbered = [...segment.nodes[0][0].devices.keys()].join(',');
  const exports = {
    CUDA: ['export CUDA_VISIBLE_DEVICES=$own_devices'],
    // HIP applies the other two lists to what ROCR_VISIBLE_DEVICES has left.
    ROCm: [
      `export ROCR_VISIBLE_DEVICES=$own_devices CUDA_VISIBLE_DEVICES=${renumbered} GPU_DEVICE_ORDINAL=${renumbered}`,
    ],
    VE: [
      'export VE_NODE_NUMBER=${own_devices%%,*} CUDA_VISIBLE_DEVICES=$own_devices',
      'export VEDA_VISIBLE_DEVICES=${own_devices//,/ } _VENODELIST=${own_devices//,/ }',
    ],
  };
  return [
    ...lookUp,
    'local own_devices',
    `own_devices=$(pick_devices "${held}" ${positions})`,
    ...exports[group.gpuType ?? 'CUDA'],
  ];
}

export interface RankOptions {
  program: Program;
  /** Those that the batch script has not loaded already. */
  modules: string[];
  taskNumber: string;
}

/** What one rank does: it takes its cores, devices and environment, and becomes its program. */
export function rankFunction(plan: Plan, part: Part, { program, modules, taskNumber }: RankOptions): Lines {
  const { segment, group } = part;
  const firstOfGroup = plan.segments.find((other) => other.group === segment.group)!.firstRank;
  const lines = defineFunction(part.name, [
    'set -e',
    `export SLIPWAY_RANK=${shifted(taskNumber, segment.firstRank - part.firstTask)}`,
    `export SLIPWAY_GROUP_RANK=${shifted('SLIPWAY_RANK', -firstOfGroup)}`,
    ...bindCores(plan, segment),
    ...bindDevices(plan, part),
    ...(modules.length > 0 ? [`load_modules ${modules.map(quote).join(' ')}`] : []),
    ...Object.entries(commonEnvironment(plan, segment)).map(
      ([name, value]) => `export ${name}=${quoteWithSweep(value, plan.job)}`,
    ),
    ...group.preExec,
    ...program.prepare,
    ...(group.postExec.length > 0 ? [`(exec ${program.command})`, ...group.postExec] : [`exec ${program.command}`]),
  ]);
  if (Buffer.byteLength(lines.join('\n')) > MAX_FUNCTION_BYTES) {
    const message = `The arguments and variables of "${group.name}" are over 100 KiB. Pass them in a staged file.`;
    throw new JobError(message, ['groups', segment.group]);
  }
  return lines;
}
