import { defaultThreads, findDevices } from '../../compute/devices';
import { costModel, type Processor } from '../../workloads/solver/cost';
import { planHierarchy } from '../../workloads/solver/hierarchy';
import { type HierarchyOutline, outline } from '../../workloads/solver/report';
import type { HierarchySetting } from '../../workloads/solver/settings';

interface Preview {
  systems: number;
  blocks: number;
  blockSize: number;
  hierarchy: HierarchySetting;
  partitions?: number;
  device: 'cpu' | 'h100';
}

const H100: Processor = { kind: 'cuda', processors: 132, vectorBytes: 0 };

export function previewHierarchy({
  systems,
  blocks,
  blockSize,
  hierarchy,
  partitions = 1,
  device,
}: Preview): HierarchyOutline {
  const processor = device === 'h100' ? H100 : (findDevices('cpu').devices[0] ?? { kind: 'cpu', vectorBytes: 32 });
  const processors = device === 'h100' ? H100.processors : defaultThreads();
  partitions = Math.min(partitions, blocks);
  const cost = costModel(
    { ...processor, processors },
    { systems: systems * partitions, blocks, size: blockSize },
    8,
    false,
  );
  return outline(planHierarchy(blocks, { setting: hierarchy, partitions, cost }));
}
