import { type Checking, NO_SLURMCTLD, offeredFix } from '../diagnostic';
import { type Scheduling, coreCount } from '../model';
import { atLeast } from '../release';
import type { Document } from '../schema/document';
import { setValue } from '../syntax/edit';
import { type Nodes, nodePair } from './nodes';

function checkUnit({ release, report }: Checking, { settings, complete }: Document, plugin: string): void {
  const pair = settings.pair('SelectTypeParameters');
  const isDefaulted = !pair && (atLeast(release, '21.08') || !complete);
  if (isDefaulted || /\bCR_(Core|CPU|Socket)(_Memory)?\b/i.test(pair?.value ?? '')) return;
  const others = pair?.value.split(',').filter((word) => !/^CR_Memory$/i.test(word)) ?? [];
  const edit = settings.set('SelectTypeParameters', ['CR_Core_Memory', ...others].join(','));
  const message = `select/${plugin} needs CR_Core, CR_CPU or CR_Socket in SelectTypeParameters, so ${NO_SLURMCTLD}.`;
  report.error('conflict', pair ?? settings.pair('SelectType')!, message, offeredFix('Use CR_Core_Memory', edit));
}

/** What the plugins that share out a node's cores refuse, although Slurm's parser takes it. */
export function checkAllocation(checking: Checking, slurm: Document, nodes: Nodes, { selectType }: Scheduling): void {
  const { release, report } = checking;
  if (!selectType.startsWith('cons_')) return;
  checkUnit(checking, slurm, selectType);
  for (const line of atLeast(release, '23.02') ? [] : nodes.lines) {
    const { shape, head } = line;
    const cores = coreCount(shape);
    if (shape.cpus >= cores) continue;
    const pair = nodePair(line, 'CPUs', 'Procs')!;
    const cause = `${pair.key}=${shape.cpus} counts sockets, which ${selectType} takes from Slurm 23.02`;
    const fix = offeredFix(`Write ${pair.key}=${cores}`, setValue(pair, String(cores)));
    report.error('topology', pair.from > head.from ? pair : head, `${cause}, so ${NO_SLURMCTLD}.`, fix);
  }
}
