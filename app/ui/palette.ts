import { usePreferredDark } from '@vueuse/core';
import { computed } from 'vue';

const TOKENS = ['background', 'surface', 'border', 'text', 'muted', 'accent', 'good', 'warning', 'error'] as const;
export const SERIES_COUNT = 8;

export type Palette = Record<(typeof TOKENS)[number], string> & {
  dark: boolean;
  font: string;
  /** The colour of the i-th group, rank or curve. It is also `var(--series-N)`, for N from 0 to 7. */
  series(index: number): string;
};

const dark = usePreferredDark();

/** The theme's colours, for canvases. A drawing that reads it is redrawn when the theme changes. */
export const palette = computed((): Palette => {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const series = Array.from({ length: SERIES_COUNT }, (_, i) => read(`series-${i}`));
  return {
    ...(Object.fromEntries(TOKENS.map((name) => [name, read(name)])) as Record<(typeof TOKENS)[number], string>),
    dark: dark.value,
    font: `11px ${read('font')}`,
    series: (index) => series[index % SERIES_COUNT],
  };
});
