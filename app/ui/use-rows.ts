import { type VirtualItem, useVirtualizer } from '@tanstack/vue-virtual';
import { type ComputedRef, type Ref, computed, useId, watch } from 'vue';

const PAGE_ROWS = 20;
const SPARE_ROWS = 6;

export interface Rows {
  /** Those in view, which are the only ones drawn. */
  drawn: ComputedRef<VirtualItem[]>;
  totalHeight: ComputedRef<string>;
  idOf(index: number): string;
  /** For `aria-activedescendant`, which must name an element that exists. */
  drawnId(index: number): string | undefined;
  reveal(index: number): void;
  /** The row that a key leads to, or undefined for any other key. */
  follow(event: KeyboardEvent, from: number): number | undefined;
}

/** Any number of rows of one height, in an element that scrolls and keeps the focus. */
export function useRows(
  scroller: Readonly<Ref<HTMLElement | null>>,
  size: () => { count: number; height: number; headHeight?: number },
): Rows {
  const id = useId();
  const virtualizer = useVirtualizer(
    computed(() => {
      const { count, height, headHeight } = size();
      return {
        count,
        getScrollElement: () => scroller.value,
        estimateSize: () => height,
        scrollPaddingEnd: headHeight,
        overscan: SPARE_ROWS,
      };
    }),
  );
  // Where the rows lie is remembered until their number changes.
  watch(
    () => size().height,
    () => virtualizer.value.measure(),
  );
  const drawn = computed(() => virtualizer.value.getVirtualItems());
  const idOf = (index: number): string => `${id}-${index}`;

  return {
    drawn,
    totalHeight: computed(() => `${virtualizer.value.getTotalSize()}px`),
    idOf,
    drawnId: (index) => (drawn.value.some((row) => row.index === index) ? idOf(index) : undefined),
    reveal: (index) => virtualizer.value.scrollToIndex(index),
    follow(event, from) {
      const { count } = size();
      const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE_ROWS, PageUp: -PAGE_ROWS, End: count, Home: -count };
      const step = steps[event.key as keyof typeof steps];
      if (!step || !count) return undefined;
      event.preventDefault();
      return Math.min(count - 1, Math.max(0, from + step));
    },
  };
}
