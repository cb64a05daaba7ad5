import { z } from 'zod';
import type { Grid } from './grid';

const ROWS_BY_COLUMNS = /^\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*$/;

export const gridSize = z.string().regex(ROWS_BY_COLUMNS, {
  error: ({ input }) => `"${String(input)}" is not a grid. Write rows x columns, such as 256x512.`,
});

/** For text that has passed `gridSize`. */
export function parseGrid(text: string): Grid {
  const [height, width] = text.match(/\d+/g)?.map(Number) ?? [];
  return { height, width };
}
