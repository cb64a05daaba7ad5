import type { Policy } from '../../main/api/graph';

export const POLICIES: { value: Policy; label: string; hint: string }[] = [
  { value: 'levelled', label: 'Levelled', hint: 'Hazards from the bytes touched, and the fewest barriers' },
  { value: 'per-view', label: 'Per view', hint: 'Each view tracks itself, so hazards between views are missed' },
  { value: 'conservative', label: 'Conservative', hint: 'Any viewed tensor is taken to have just been written' },
  { value: 'serial', label: 'Serial', hint: 'A barrier before every dispatch' },
];
