import type { Scheduling } from '../model';
import { atLeast } from '../release';
import type { Settings } from '../schema/settings';
import { parseList } from '../syntax/values';

const withoutPrefix = (plugin: string): string => plugin.slice(plugin.indexOf('/') + 1);

export function readScheduling(slurm: Settings, cgroup: Settings, release: string): Scheduling {
  const selectType = withoutPrefix(slurm.text('SelectType') ?? (atLeast(release, '23.11') ? 'cons_tres' : 'linear'));
  const resource = /\bCR_(?:(Core|CPU|Socket)(_Memory)?|(Memory))\b/i.exec(slurm.text('SelectTypeParameters') ?? '');
  const isLinear = selectType === 'linear';
  const taskPlugins = parseList(slurm.text('TaskPlugin')).map(withoutPrefix);
  const constrains = (key: string): boolean => taskPlugins.includes('cgroup') && cgroup.isOn(key);
  return {
    selectType,
    allocates: isLinear ? 'node' : ((resource?.[1]?.toLowerCase() ?? 'core') as Scheduling['allocates']),
    tracksMemory: resource ? (resource[2] ?? resource[3]) !== undefined : !isLinear && atLeast(release, '21.08'),
    backfill: withoutPrefix(slurm.text('SchedulerType') ?? 'backfill') === 'backfill',
    gresTypes: parseList(slurm.text('GresTypes')),
    taskPlugins: taskPlugins.filter((plugin) => plugin !== 'none'),
    constrainsDevices: constrains('ConstrainDevices'),
    constrainsCores: constrains('ConstrainCores'),
    taskProlog: slurm.text('TaskProlog'),
    mpiDefault: withoutPrefix(slurm.text('MpiDefault') ?? 'none'),
    accounting: slurm.has('AccountingStorageType', 'slurmdbd'),
  };
}
