const UNLIMITED = /^(unlimited|infinite)$/i;
const LIMITS = { uint16: 2 ** 16 - 1, uint32: 2 ** 32 - 1, uint64: 2 ** 64 };

export type IntegerType = keyof typeof LIMITS;

/** As C's strtoul reads it: 010 is 8 and 0x10 is 16. The wider types take a k. UNLIMITED is Infinity. */
export function parseInteger(text: string, type: IntegerType = 'uint64'): number | undefined {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  const match = /^ *\+?(?:(0x[\da-f]+|[1-9]\d*)|(0[0-7]*))(k?)$/i.exec(text);
  if (!match) return UNLIMITED.test(text) ? Infinity : text === '' ? 0 : undefined;
  if (match[3] && type === 'uint16') return undefined;
  const value = (match[1] === undefined ? parseInt(match[2]!, 8) : Number(match[1])) * (match[3] ? 1024 : 1);
  return value <= LIMITS[type] ? value : undefined;
}

export function integerLimit(type: IntegerType): number {
  return LIMITS[type];
}

/** A limit: undefined when it is unset, unreadable or unlimited. */
export function parseLimit(text: string | undefined): number | undefined {
  const value = text === undefined ? undefined : parseInteger(text);
  return value === Infinity ? undefined : value;
}

export function parseBoolean(text: string | undefined): boolean | undefined {
  if (/^(yes|up|true|1)$/i.test(text ?? '')) return true;
  return /^(no|down|false|0)$/i.test(text ?? '') ? false : undefined;
}

export function isFloat(text: string): boolean {
  return /^(unlimited|inf|infinite)$/i.test(text) || !Number.isNaN(Number(text));
}

/** Minutes, rounded up, from M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. */
export function parseMinutes(text: string): number | undefined {
  if (text === '-1' || UNLIMITED.test(text)) return Infinity;
  const match = /^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$/.exec(text.replace(/^\d+-$/, '$&0'));
  if (!match) return undefined;
  const [days, first, second, third] = match.slice(1).map((field) => Number(field ?? 0)) as [number, ...number[]];
  const hasHours = match[1] !== undefined || match[4] !== undefined;
  return Math.ceil(hasHours ? days * 1440 + first! * 60 + second! + third! / 60 : first! + second! / 60);
}

/** A GRES count. K, M, G, T and P are powers of 1024; KB and its like are powers of 1000. */
export function parseCount(text: string): number | undefined {
  const match = /^\+?(\d+)(?:([kmgtp])(ib|b)?)?$/i.exec(text);
  if (!match) return undefined;
  const power = match[2] ? 'kmgtp'.indexOf(match[2].toLowerCase()) + 1 : 0;
  return Number(match[1]) * (match[3]?.length === 1 ? 1000 : 1024) ** power;
}

/** The ids in "0-3,8", ascending and each once. Undefined when malformed or when an id is over `max`. */
export function parseIds(text: string, max = 65_535): number[] | undefined {
  const ranges: [number, number][] = [];
  for (const item of text.replace(/^\[(.*)\]$/, '$1').split(',')) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(item);
    if (!match) return undefined;
    const [low, high] = [Number(match[1]), Number(match[2] ?? match[1])];
    if (low > high || high > max) return undefined;
    ranges.push([low, high]);
  }
  const ids: number[] = [];
  for (const [low, high] of ranges.sort((a, b) => a[0] - b[0])) {
    for (let id = Math.max(low, (ids.at(-1) ?? -1) + 1); id <= high; id++) ids.push(id);
  }
  return ids;
}

export function parseList(text: string | undefined): string[] {
  return text?.split(',').filter((item) => item !== '') ?? [];
}

export function idRange(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, offset) => first + offset);
}
