import type { SimulationSetup } from '../../../main/api/simulations';
import type { ColourScale } from '../../ui/globe/field';
import { formatValue } from '../../ui/format';

export interface Quantity {
  name: string;
  unit?: string;
  /** From the stored value to the shown one. */
  factor: number;
  scale: ColourScale['kind'];
}

export function quantitiesOf({ geometry, gravity }: SimulationSetup): Quantity[] {
  const sphere = geometry === 'sphere';
  const signed = sphere ? ['Vorticity', 'Divergence'] : ['Velocity u', 'Velocity v'];
  return [
    { name: 'Depth', unit: sphere ? 'm' : undefined, factor: 1 / gravity, scale: 'sequential' },
    ...signed.map((name): Quantity => ({ name, unit: sphere ? '1/s' : undefined, factor: 1, scale: 'diverging' })),
  ];
}

/** Hours on the sphere. The plane's equations have no units. */
export function clockOf({ geometry }: SimulationSetup): { label: string; factor: number; text(time: number): string } {
  if (geometry === 'plane') return { label: 'Time', factor: 1, text: (time) => `t = ${formatValue(time)}` };
  return { label: 'Time (h)', factor: 1 / 3600, text: (time) => `${formatValue(Number((time / 3600).toFixed(2)))} h` };
}

export const CASE_TITLES: Record<string, string> = {
  galewsky: "Galewsky's jet",
  random: 'Random state',
  williamson2: 'Williamson 2: steady flow',
  williamson6: 'Williamson 6: Rossby-Haurwitz wave',
  planar: 'Random depth on the plane',
  'planar-bump': 'A bump on the plane',
  initial: 'From a file',
};
