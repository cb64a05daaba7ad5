export type Cell = string | number | undefined;

/** Text from files, or from other users of a host, must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => (control === '\n' ? ' ' : '?'));
}

/** Aligned columns. A column of numbers is aligned to the right. Pass no header for a list of names and values. */
export function table(header: string[] | undefined, rows: Cell[][]): string {
  const lines = (header ? [header, ...rows] : rows).map((row) => row.map((cell) => printable(String(cell ?? ''))));
  const columns = (lines[0] ?? []).map((_, column) => ({
    width: lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0),
    numeric: rows.every((row) => typeof row[column] !== 'string'),
  }));
  const pad = (line: string[]): string[] =>
    columns.map(({ width, numeric }, i) => (line[i] ?? '')[numeric ? 'padStart' : 'padEnd'](width));
  return lines.map((line) => pad(line).join('  ').trimEnd()).join('\n');
}
