<script setup lang="ts">
import { ArrowDownToLine, ChevronDown, ChevronUp } from '@lucide/vue';
import { computed, onScopeDispose, shallowRef, useTemplateRef, watch } from 'vue';
import type { LogName } from '../../main/api/runs';
import { formatBytes } from '../../main/support/units';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { api } from '../ui/api';
import { useCommands } from '../ui/commands';
import { useRows } from '../ui/use-rows';
import { LINE_HEIGHT, useLogWindow } from './use-log-window';

const MAX_LINE_LENGTH = 5000;
const CONTEXT_LINES = 4;
// eslint-disable-next-line no-control-regex -- a terminal's colours, and what a progress bar has overwritten
const TERMINAL_CODES = /\x1b\[[\d;?]*[A-Za-z]|^.*\r/gs;

const props = defineProps<{ id: string; log: LogName; live: boolean }>();
const scroller = useTemplateRef('scroller');
const searchBox = useTemplateRef('searchBox');
const { page, error, following, position, goTo, goToEnd, onScroll } = useLogWindow(props, scroller);

const query = shallowRef('');
const match = shallowRef<number>();
const searchState = shallowRef('');
let searching: AbortController | undefined;

const { drawn, totalHeight } = useRows(scroller, () => ({ count: page.value?.lines.length ?? 0, height: LINE_HEIGHT }));
const matchIndex = computed(() => page.value?.lines.findLastIndex(({ offset }) => offset <= (match.value ?? -1)));
const pattern = computed(() => query.value && new RegExp(`(${query.value.replaceAll(/\W/g, '\\$&')})`, 'i'));

/** Matches are at the odd positions. */
function piecesOf(index: number): string[] {
  const text = (page.value?.lines[index]?.text ?? '').replaceAll(TERMINAL_CODES, '');
  const shown = text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text;
  return pattern.value ? shown.split(pattern.value) : [shown];
}

async function find(backward: boolean): Promise<void> {
  if (!query.value) return;
  searching?.abort();
  const { signal } = (searching = new AbortController());
  const search = (from: number): Promise<number | undefined> =>
    api.runs.search({ id: props.id, log: props.log, text: query.value, from, backward }, { signal });
  const from = match.value === undefined ? position.value : match.value + Number(!backward);
  searchState.value = 'Searching…';
  match.value = (await search(from)) ?? (await search(backward ? (page.value?.size ?? 0) : 0));
  searchState.value = match.value === undefined ? 'Not found' : '';
  if (match.value !== undefined) await goTo(match.value, CONTEXT_LINES);
}

function resetSearch(): void {
  searching?.abort();
  [match.value, searchState.value] = [undefined, ''];
}

watch(query, resetSearch);
onScopeDispose(resetSearch);
useCommands({ id: 'log.find', title: 'Find in the log', keys: 'Ctrl+F', run: () => searchBox.value?.focus() });
</script>

<template>
  <StateMessage v-if="error" kind="error" title="The log could not be read" :detail="error" />
  <StateMessage v-else-if="page?.size === 0" :title="live ? 'Nothing has been printed yet' : 'Nothing was printed'" />
  <template v-else-if="page">
    <div class="tools row">
      <input
        ref="searchBox"
        v-model="query"
        type="search"
        aria-label="Find in the log"
        placeholder="Find"
        maxlength="1000"
        @keydown.enter="find($event.shiftKey)"
      />
      <UiButton variant="quiet" :icon="ChevronUp" label="Previous match" :disabled="!query" @click="find(true)" />
      <UiButton variant="quiet" :icon="ChevronDown" label="Next match" :disabled="!query" @click="find(false)" />
      <span class="muted grow" role="status">{{ searchState }}</span>
      <input
        v-if="page.end - page.start < page.size"
        class="position"
        type="range"
        aria-label="Position in the log"
        max="1000"
        :value="following ? 1000 : (1000 * position) / page.size"
        @input="goTo(Math.floor((($event.target as HTMLInputElement).valueAsNumber * page.size) / 1000))"
      />
      <span class="muted">{{ formatBytes(page.size) }}</span>
      <UiButton variant="quiet" :icon="ArrowDownToLine" label="Go to the end" :disabled="following" @click="goToEnd" />
    </div>
    <div
      ref="scroller"
      class="log grow scroll mono"
      role="region"
      tabindex="0"
      :aria-label="log === 'stdout' ? 'Standard output' : 'Standard error'"
      @scroll.passive="onScroll"
      @keydown.home.prevent="goTo(0)"
      @keydown.end.prevent="goToEnd"
    >
      <div :style="{ height: totalHeight, lineHeight: `${LINE_HEIGHT}px` }">
        <div
          v-for="{ index, start } in drawn"
          :key="page.lines[index]?.offset"
          :class="['line', { current: index === matchIndex && match! < page.end }]"
          :style="{ top: `${start}px` }"
        >
          <component :is="i % 2 ? 'mark' : 'span'" v-for="(piece, i) in piecesOf(index)" :key="i">{{
            piece
          }}</component>
        </div>
      </div>
    </div>
  </template>
</template>

<style scoped>
.tools {
  gap: 4px;
  padding: 6px 12px;
}
.position {
  width: 240px;
}
.log {
  position: relative;
  overflow-anchor: none;
}
.line {
  position: absolute;
  min-width: 100%;
  padding: 0 12px;
  white-space: pre;
}
.current {
  background: var(--selected);
}
</style>
