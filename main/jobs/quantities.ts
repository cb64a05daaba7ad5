const MIB_PER_UNIT: Record<string, number> = { k: 1 / 1024, m: 1, g: 1024, t: 1024 ** 2 };

/** MiB from a plain number or a size such as "512M", "1.5 GiB" or "4gb". As in Slurm, units are powers of 1024. */
export function parseMemory(value: number | string): number | undefined {
  const match = /^\s*(\d{1,12}(?:\.\d+)?)\s*(?:([kmgt])(?:i?b)?)?\s*$/i.exec(String(value));
  return match ? Math.ceil(Number(match[1]) * MIB_PER_UNIT[(match[2] ?? 'm').toLowerCase()]) : undefined;
}

/** A size as Slurm's options take it. */
export function formatMemory(mebibytes: number): string {
  return mebibytes > 0 && mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`;
}

/** Seconds from Slurm's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. */
export function parseTime(text: string): number | undefined {
  const match = /^(?:(\d{1,5})-)?(\d{1,7}(?::\d{1,7}){0,2})$/.exec(text.trim());
  if (!match) return undefined;
  const fields = match[2].split(':').map(Number);
  const startsWithHours = match[1] !== undefined || fields.length === 3;
  const [hours = 0, minutes = 0, seconds = 0] = startsWithHours ? fields : [0, ...fields];
  return ((Number(match[1] ?? 0) * 24 + hours) * 60 + minutes) * 60 + seconds;
}

export function formatTime(seconds: number): string {
  const days = Math.floor(seconds / 86_400);
  const clock = new Date((seconds % 86_400) * 1000).toISOString().slice(11, 19);
  return days > 0 ? `${days}-${clock}` : clock;
}
