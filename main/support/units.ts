const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const value = bytes / 1024 ** power;
  return `${value.toFixed(power === 0 || value >= 100 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

export function formatDuration(milliseconds: number): string {
  const rounded = (value: number): number => Number(value.toPrecision(3));
  if (milliseconds < 1) return `${rounded(milliseconds * 1000)} µs`;
  if (milliseconds < 1000) return `${rounded(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${rounded(milliseconds / 1000)} s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** "1 node", "20,000 nodes". */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  // toLocaleString would spend 9 ms of every command on loading its locale.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? singular : plural}`;
}
