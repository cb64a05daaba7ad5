import type { DeviceInfo } from '../device';
import type { Plan, PlanStorage } from './plan';

/** Suits every back end's buffer offsets, and keeps threads off each other's cache lines. */
const ALIGNMENT = 256;

const padded = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

/** Beyond this many pairs of storages that are alive together, packing goes by level rather than by size. */
const PAIR_LIMIT = 400_000;

/** The first offset from `start` on that keeps a storage within one of the arena's buffers, if one can hold it. */
function withinBuffer(start: number, bytes: number, bufferBytes: number): number {
  const moves = bufferBytes > 0 && bytes <= bufferBytes && (start % bufferBytes) + bytes > bufferBytes;
  return moves ? Math.ceil(start / bufferBytes) * bufferBytes : start;
}

/** Largest first, each in the lowest gap among the placed storages that are alive at the same time. */
function packBySize(storages: readonly PlanStorage[], bufferBytes: number): number[] | undefined {
  const neighbours = storages.map((): number[] => []);
  let pairs = 0;
  for (let a = 0; a < storages.length; a++) {
    for (let b = a + 1; b < storages.length && storages[b].firstLevel <= storages[a].lastLevel; b++) {
      if (++pairs > PAIR_LIMIT) return undefined;
      if (storages[a].bytes >= storages[b].bytes) neighbours[b].push(a);
      else neighbours[a].push(b);
    }
  }
  const offsets = storages.map(() => 0);
  for (const index of [...storages.keys()].sort((a, b) => storages[b].bytes - storages[a].bytes)) {
    const { bytes } = storages[index];
    let offset = 0;
    for (const other of neighbours[index].sort((a, b) => offsets[a] - offsets[b])) {
      if (offsets[other] >= offset + bytes) break;
      offset = withinBuffer(Math.max(offset, offsets[other] + padded(storages[other].bytes)), bytes, bufferBytes);
    }
    offsets[index] = offset;
  }
  return offsets;
}

/** Level by level, as an allocator would: best fit among the gaps that earlier levels left. */
function packByLevel(storages: readonly PlanStorage[], bufferBytes: number): number[] {
  const gaps = [{ start: 0, end: Infinity }];
  const offsets: number[] = [];
  const dying = [...storages.keys()].sort((a, b) => storages[b].lastLevel - storages[a].lastLevel);
  const free = (start: number, end: number): void => {
    const at = gaps.findIndex((gap) => gap.start >= end);
    if (gaps[at].start === end) gaps[at].start = start;
    else gaps.splice(at, 0, { start, end });
    if (gaps[at - 1]?.end === start) gaps.splice(at - 1, 2, { start: gaps[at - 1].start, end: gaps[at].end });
  };
  for (const { bytes, firstLevel } of storages) {
    for (let last = dying.at(-1)!; storages[last].lastLevel < firstLevel; last = dying.at(-1)!) {
      if (storages[last].bytes > 0) free(offsets[last], offsets[last] + padded(storages[last].bytes));
      dying.pop();
    }
    const room = (gap: (typeof gaps)[number]): number => gap.end - withinBuffer(gap.start, bytes, bufferBytes);
    const best = gaps.reduceRight((best, gap) => (room(gap) >= bytes && room(gap) <= room(best) ? gap : best));
    const offset = withinBuffer(best.start, bytes, bufferBytes);
    if (offset > best.start) gaps.splice(gaps.indexOf(best), 0, { start: best.start, end: offset });
    offsets.push(offset);
    best.start = offset + padded(bytes);
    if (best.start === best.end) gaps.splice(gaps.indexOf(best), 1);
  }
  return offsets;
}

/** Sets each transient storage's offset. Bytes are reused only across levels, so reuse needs no barrier of its own. */
export function packMemory(all: readonly PlanStorage[], levelCount: number, bufferBytes: number): Plan['memory'] {
  const storages = all
    .filter(({ arenaOffset }) => arenaOffset !== undefined)
    .sort((a, b) => a.firstLevel - b.firstLevel || b.bytes - a.bytes);
  const change = new Array<number>(levelCount + 1).fill(0);
  for (const { bytes, firstLevel, lastLevel } of storages) {
    change[firstLevel] += bytes;
    change[lastLevel + 1] -= bytes;
  }
  let live = 0;
  const liveBytesByLevel = change.slice(0, -1).map((bytes) => (live += bytes));

  const extent = (offsets: number[]): number =>
    offsets.reduce((most, offset, index) => Math.max(most, offset + padded(storages[index].bytes)), 0);
  const [bySize, byLevel] = [packBySize(storages, bufferBytes), packByLevel(storages, bufferBytes)];
  const offsets = bySize && extent(bySize) < extent(byLevel) ? bySize : byLevel;
  storages.forEach((storage, index) => (storage.arenaOffset = offsets[index]));
  return {
    arenaBytes: extent(offsets),
    peakLiveBytes: liveBytesByLevel.reduce((most, bytes) => Math.max(most, bytes), 0),
    persistentBytes: all.reduce((sum, { bytes, arenaOffset }) => sum + (arenaOffset === undefined ? bytes : 0), 0),
    liveBytesByLevel,
  };
}

/**
 * The buffers that make up a plan's arena. They meet at multiples of `bufferBytes`, except inside a storage: a driver
 * may grant more than it promises. An arena that exceeds the memory stays whole, to be refused with its full size.
 */
export function arenaBuffers(
  { storages, memory: { arenaBytes } }: Plan,
  { bufferBytes, memoryBytes }: DeviceInfo,
): { start: number; bytes: number }[] {
  const starts = [0];
  const divides = bufferBytes > 0 && arenaBytes <= memoryBytes;
  for (let at = bufferBytes; divides && at < arenaBytes; at += bufferBytes) {
    if (!storages.some(({ arenaOffset = at, bytes }) => arenaOffset < at && at < arenaOffset + bytes)) starts.push(at);
  }
  return starts.map((start, index) => ({ start, bytes: (starts[index + 1] ?? arenaBytes) - start }));
}
