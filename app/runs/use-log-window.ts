import { type Ref, type ShallowRef, nextTick, onActivated, shallowRef, watch } from 'vue';
import type { LogName, LogPage } from '../../main/api/runs';
import { api } from '../ui/api';
import { usePolling } from '../ui/visibility';

export const LINE_HEIGHT = 18;
const PAGE_BYTES = 96 * 1024;
const POLL_MS = 400;

export interface LogWindow {
  page: ShallowRef<LogPage | undefined>;
  error: ShallowRef<string | undefined>;
  /** Whether the view stays at the end as the log grows. */
  following: ShallowRef<boolean>;
  /** The byte at which the first visible line begins. */
  position: ShallowRef<number>;
  goTo(offset: number, linesAbove?: number): Promise<void>;
  goToEnd(): Promise<void>;
  onScroll(): void;
}

/** Holds one page of a log of any size, and moves it under the scroll position as that nears an edge. */
export function useLogWindow(
  source: { id: string; log: LogName; live: boolean },
  scroller: Readonly<Ref<HTMLElement | null>>,
): LogWindow {
  const page = shallowRef<LogPage>();
  const error = shallowRef<string>();
  const following = shallowRef(true);
  const position = shallowRef(0);
  let [latest, loading] = [0, false];

  /** `scrollTop` is asked when the page has arrived, since the user may have scrolled on meanwhile. */
  async function load(offset: number, scrollTop: (next: LogPage) => number): Promise<void> {
    const ticket = ++latest;
    loading = true;
    try {
      const next = await api.runs.logPage({ id: source.id, log: source.log, offset, length: PAGE_BYTES });
      if (ticket !== latest) return;
      const top = scrollTop(next);
      [page.value, error.value] = [next, undefined];
      await nextTick();
      scroller.value?.scrollTo({ top });
    } catch (failure) {
      error.value = (failure as Error).message;
    } finally {
      if (ticket === latest) loading = false;
    }
  }

  const topOf = ({ lines }: LogPage, offset: number): number =>
    Math.max(
      0,
      lines.findLastIndex((line) => line.offset <= offset),
    ) * LINE_HEIGHT;
  const around = (offset: number): number => Math.max(0, offset - PAGE_BYTES / 2);

  function goTo(offset: number, linesAbove = 0): Promise<void> {
    following.value = false;
    return load(around(offset), (next) => topOf(next, offset) - linesAbove * LINE_HEIGHT);
  }

  function goToEnd(): Promise<void> {
    following.value = true;
    return load(-PAGE_BYTES, ({ lines }) => lines.length * LINE_HEIGHT);
  }

  const keepPlace = (next: LogPage): number =>
    topOf(next, position.value) + ((scroller.value?.scrollTop ?? 0) % LINE_HEIGHT);

  function onScroll(): void {
    if (!scroller.value || !page.value) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.value;
    const { lines, start, end, size } = page.value;
    const below = scrollHeight - scrollTop - clientHeight;
    position.value = lines[Math.floor(scrollTop / LINE_HEIGHT)]?.offset ?? start;
    if (loading) return;
    following.value = end === size && below < LINE_HEIGHT;
    const nearEdge = (scrollTop < scrollHeight / 3 && start > 0) || (below < scrollHeight / 3 && end < size);
    const offCentre = Math.abs(around(position.value) - start) > PAGE_BYTES / 8;
    if (nearEdge && offCentre && !following.value) void load(around(position.value), keepPlace);
  }

  async function poll(): Promise<void> {
    const { size } = await api.runs.logPage({ id: source.id, log: source.log, offset: 0, length: 2 });
    if (loading || size === page.value?.size) return;
    await (following.value ? goToEnd() : load(around(position.value), keepPlace));
  }

  usePolling(() => source.live && poll(), POLL_MS);
  watch(() => source.live, poll);
  onActivated(() => (following.value ? goToEnd() : goTo(position.value)));
  void goToEnd();
  return { page, error, following, position, goTo, goToEnd, onScroll };
}
