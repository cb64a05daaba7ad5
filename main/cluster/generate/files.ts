import { posix } from 'node:path';
import { compressHostlist, formatRanges } from '../hostlist';
import { NODES_FOLDER, PROLOG_FILE } from '../layout';
import { type ConfigFiles, coreCount, isVectorEngine } from '../model';
import { idRange } from '../syntax/values';
import type { ClusterSpec, NodeGroup } from './spec';

const text = (...lines: (string | string[])[]): string => `${lines.flat().join('\n')}\n`;
const hasEngines = ({ devices, deviceType }: NodeGroup): boolean => devices > 0 && isVectorEngine(deviceType);

/** Deals `count` devices to at most `places` sockets or HCAs, in runs. */
function deal(count: number, places: number): [place: number, devices: number[]][] {
  return idRange(0, places)
    .map((place): [number, number[]] => [
      place,
      idRange(0, count).filter((device) => Math.floor((device * places) / count) === place),
    ])
    .filter(([, devices]) => devices.length > 0);
}

function nodeLine(group: NodeGroup): string {
  const { nodes, sockets, coresPerSocket, threadsPerCore, memoryMiB, deviceType, devices } = group;
  const topology = `Sockets=${sockets} CoresPerSocket=${coresPerSocket} ThreadsPerCore=${threadsPerCore}`;
  const gres = devices > 0 ? ` Gres=gpu:${deviceType}:${devices}` : '';
  return `NodeName=${nodes} ${topology} RealMemory=${memoryMiB}${gres}`;
}

function slurmConf({ name, controller, confDir, groups }: ClusterSpec): string {
  const memoryPerCpu = groups.map((group) => group.memoryMiB / (coreCount(group) * group.threadsPerCore));
  const partitions = [...new Set(groups.map(({ partition }) => partition))].map((partition, index) => {
    const nodes = groups.filter((group) => group.partition === partition).map((group) => group.nodes);
    return `PartitionName=${partition} Nodes=${nodes.join(',')} MaxTime=2-00:00:00${index === 0 ? ' Default=YES' : ''}`;
  });
  return text(
    `ClusterName=${name.toLowerCase()}`,
    `SlurmctldHost=${controller}`,
    'SlurmUser=slurm',
    'StateSaveLocation=/var/spool/slurmctld',
    'SlurmdSpoolDir=/var/spool/slurmd',
    'ReturnToService=1',
    '',
    '# The --gpus options need cons_tres, and heterogeneous jobs need backfill.',
    'SelectType=select/cons_tres',
    'SelectTypeParameters=CR_Core_Memory',
    'SchedulerType=sched/backfill',
    `DefMemPerCPU=${Math.max(1, Math.floor(Math.min(...memoryPerCpu)))}`,
    '',
    '# Keep each job to its own cores, memory and devices.',
    'ProctrackType=proctrack/cgroup',
    'TaskPlugin=task/affinity,task/cgroup',
    groups.some(hasEngines) ? `TaskProlog=${posix.join(confDir, PROLOG_FILE)}` : [],
    '',
    groups.some(({ devices }) => devices > 0) ? 'GresTypes=gpu' : [],
    groups.map(nodeLine),
    '',
    partitions,
  );
}

function gresLines(group: NodeGroup, knowsAffinity: boolean): string[] {
  const { nodes, sockets, coresPerSocket, deviceType, devices } = group;
  const stem = hasEngines(group) ? '/dev/veslot' : '/dev/nvidia';
  return deal(devices, knowsAffinity ? sockets : 1).map(([socket, ids]) => {
    const files = compressHostlist(ids.map((id) => stem + id));
    const cores = knowsAffinity ? ` Cores=${formatRanges(idRange(socket * coresPerSocket, coresPerSocket))}` : '';
    return `NodeName=${nodes} Name=gpu Type=${deviceType} File=${files}${cores}`;
  });
}

function vehcaConf({ devices, hcas }: NodeGroup): string {
  const hca = (index: number): string => `mlx5_${index}:1`;
  return text(
    '# The HCAs of each Vector Engine slot, and of host processes.',
    deal(devices, hcas).map(([index, slots]) => `${slots.join(' ')} => ${hca(index)}`),
    `CPU => ${idRange(0, hcas).map(hca).join(',')}`,
  );
}

/** Files that every supported release takes. Without `knowsAffinity`, devices are not tied to sockets. */
export function generateFiles(spec: ClusterSpec, prolog: string, knowsAffinity = true): ConfigFiles {
  const [first, ...others] = spec.groups.filter(hasEngines);
  const vehca = first ? vehcaConf(first) : text('# Only nodes with Vector Engines read this file.');
  const ownVehca = others
    .filter((group) => vehcaConf(group) !== vehca)
    .map((group) => [`${NODES_FOLDER}/${group.nodes}/vehca.conf`, vehcaConf(group)] as const);
  return {
    'slurm.conf': slurmConf(spec),
    'gres.conf': text(
      '# The devices of each node, and the cores that are near them.',
      spec.groups.flatMap((group) => gresLines(group, knowsAffinity)),
    ),
    'cgroup.conf': text('ConstrainCores=yes', 'ConstrainRAMSpace=yes', 'ConstrainDevices=yes'),
    'vehca.conf': vehca,
    ...Object.fromEntries(ownVehca),
    [PROLOG_FILE]: prolog,
  };
}
