import { desktop } from './api';
import { showNotice } from './toasts';

export type CsvCell = string | number | boolean | undefined;

export async function exportFile(name: string, content: string | Uint8Array): Promise<void> {
  const path = await desktop.saveAs({ name: name.replace(/[\\/:]/g, '-'), content });
  if (path) showNotice(`Saved ${path}`, { label: 'Show', run: () => void desktop.reveal({ path }) });
}

/** Text that a spreadsheet would run as a formula is escaped. */
export async function exportCsv(name: string, header: string[], rows: CsvCell[][]): Promise<void> {
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  const number = (value: number): object => ({ value: String(value), escape_formulas: false });
  const cast = { number: number as (value: number) => never, boolean: String };
  await exportFile(`${name}.csv`, stringify([header, ...rows], { escape_formulas: true, cast }));
}
