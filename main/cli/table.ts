export type Cell = string | number | undefined;

/** Aligned columns. A column of numbers is aligned to the right. Pass no header for a list of names and values. */
export function table(header: string[] | undefined, rows: Cell[][]): string {
  const lines = (header ? [header, ...rows] : rows).map((row) => row.map((cell) => String(cell ?? '')));
  const columns = (lines[0] ?? []).map((_, column) => ({
    width: lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0),
    numeric: rows.every((row) => typeof row[column] !== 'string'),
  }));
  const pad = (line: string[]): string[] =>
    columns.map(({ width, numeric }, i) => (line[i] ?? '')[numeric ? 'padStart' : 'padEnd'](width));
  return lines.map((line) => pad(line).join('  ').trimEnd()).join('\n');
}
