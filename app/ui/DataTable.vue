<script setup lang="ts" generic="Row">
import { Download } from '@lucide/vue';
import { computed, shallowRef, useTemplateRef } from 'vue';
import UiButton from './UiButton.vue';
import { useCommands } from './commands';
import { sortRows, type Column, type Sorting } from './data-table';
import { exportCsv } from './export';
import { useRows } from './use-rows';

const ROW_HEIGHT = 26;

const props = defineProps<{
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  isSelected?: (row: Row) => boolean;
}>();
const emit = defineEmits<{
  /** The event tells whether Ctrl or Shift was held. */
  select: [row: Row, event: MouseEvent | KeyboardEvent];
  /** Enter or a double click, for the selected row. */
  open: [];
}>();

const scroller = useTemplateRef('scroller');
const sorting = shallowRef<Sorting>();
const sorted = computed(() => sortRows(props.rows, props.columns, sorting.value));
const widths = computed(() => props.columns.map(({ width }) => width ?? 'minmax(70px, 1fr)').join(' '));
const { drawn, totalHeight, idOf, drawnId, reveal, follow } = useRows(scroller, () => ({
  count: sorted.value.length,
  height: ROW_HEIGHT,
  headHeight: ROW_HEIGHT,
}));
const selectedIndex = computed(() => (props.isSelected ? sorted.value.findIndex(props.isSelected) : -1));

function sortBy(column: string): void {
  if (sorting.value?.column !== column) sorting.value = { column, order: 'ascending' };
  else sorting.value = sorting.value.order === 'ascending' ? { column, order: 'descending' } : undefined;
}

/** The row that the keys have reached while Shift extends the selection. */
let reached: number | undefined;

function move(event: KeyboardEvent): void {
  const from = Math.min(sorted.value.length - 1, (event.shiftKey ? reached : undefined) ?? selectedIndex.value);
  const index = props.isSelected && follow(event, from);
  if (!props.isSelected || index === undefined) return;
  reached = event.shiftKey ? index : undefined;
  if (index === from && event.shiftKey) return;
  reveal(index);
  // Turning back gives up the row that is left.
  const isShrinking = event.shiftKey && from >= 0 && props.isSelected(sorted.value[index]);
  emit('select', sorted.value[isShrinking ? from : index], event);
}

function save(): Promise<void> {
  const cells = sorted.value.map((row) => props.columns.map(({ value }) => value(row)));
  return exportCsv(
    props.label,
    props.columns.map(({ label, unit }) => (unit ? `${label} (${unit})` : label)),
    cells,
  );
}

useCommands(() => [
  { id: `csv.${props.label}`, title: `Export ${props.label} as CSV…`, enabled: () => props.rows.length > 0, run: save },
]);
</script>

<template>
  <div class="table column grow" :style="{ '--columns': widths, '--row-height': `${ROW_HEIGHT}px` }">
    <div
      ref="scroller"
      class="grow scroll"
      :role="isSelected ? 'grid' : 'table'"
      tabindex="0"
      :aria-label="label"
      :aria-rowcount="sorted.length + 1"
      :aria-activedescendant="drawnId(selectedIndex)"
      @keydown="move"
      @keydown.enter.self="emit('open')"
      @pointerdown="reached = undefined"
    >
      <div role="row" class="line head" aria-rowindex="1">
        <div
          v-for="column in columns"
          :key="column.id"
          role="columnheader"
          :class="{ numeric: column.numeric }"
          :aria-sort="sorting?.column === column.id ? sorting.order : undefined"
        >
          <button class="muted ellipsis" type="button" @click="sortBy(column.id)">{{ column.label }}</button>
        </div>
      </div>
      <div role="rowgroup" class="body" :style="{ height: totalHeight }">
        <div
          v-for="({ index, start }, slot) in drawn"
          :id="idOf(index)"
          :key="slot"
          role="row"
          class="line"
          :style="{ top: `${start}px` }"
          :aria-rowindex="index + 2"
          :aria-selected="isSelected?.(sorted[index])"
          @click="emit('select', sorted[index], $event)"
          @dblclick="emit('open')"
        >
          <div
            v-for="column in columns"
            :key="column.id"
            :role="isSelected ? 'gridcell' : 'cell'"
            :class="['ellipsis', { numeric: column.numeric }]"
          >
            <slot :name="column.id" :row="sorted[index]">{{ (column.text ?? column.value)(sorted[index]) }}</slot>
          </div>
        </div>
      </div>
    </div>
    <UiButton
      class="export"
      variant="quiet"
      :icon="Download"
      :label="`Export ${label} as CSV`"
      :disabled="!rows.length"
      @click="save"
    />
  </div>
</template>

<style scoped>
.table {
  position: relative;
}
.body {
  position: relative;
}
.line {
  position: absolute;
  display: grid;
  grid-template-columns: var(--columns);
  align-items: center;
  gap: 12px;
  min-width: min-content;
  width: 100%;
  height: var(--row-height);
  padding: 0 36px 0 12px;
  font-variant-numeric: tabular-nums;
}
.body .line:hover {
  background: var(--hover);
}
.body .line[aria-selected='true'] {
  background: var(--selected);
}
.head {
  position: sticky;
  top: 0;
  z-index: 1;
  box-shadow: 0 1px var(--border);
  background: var(--background);
}
.head button {
  max-width: 100%;
  height: 24px;
  padding: 0;
  border: 0;
  background: none;
  font-size: 12px;
  cursor: pointer;
}
[aria-sort='ascending'] button::after {
  content: ' ↑';
}
[aria-sort='descending'] button::after {
  content: ' ↓';
}
.numeric {
  text-align: right;
}
.export {
  position: absolute;
  top: 0;
  right: 10px;
  z-index: 1;
}
.table > .export:not(:hover) {
  background: var(--background);
}
</style>
