<script setup lang="ts">
import { computed, defineAsyncComponent } from 'vue';
import type { Run } from '../../../main/api/runs';
import type { PointRun } from '../../../main/api/sweeps';
import RunState from '../../runs/RunState.vue';
import { stateOf } from '../../runs/describe';
import DataTable from '../../ui/DataTable.vue';
import { indexOf, pointColumns } from './columns';

const PointLosses = defineAsyncComponent(() => import('./PointLosses.vue'));

const { sweep, points } = defineProps<{ sweep: NonNullable<Run['sweep']>; points: PointRun[] }>();
const chosen = defineModel<number>({ required: true });
const emit = defineEmits<{ open: [] }>();

const columns = computed(() => pointColumns(sweep));
</script>

<template>
  <DataTable
    label="Points"
    :class="{ short: sweep.kind === 'train' }"
    :style="{ '--rows': points.length }"
    :columns
    :rows="points"
    :is-selected="(point) => indexOf(point) === chosen"
    @select="chosen = indexOf($event)"
    @open="emit('open')"
  >
    <template #state="{ row }"><RunState v-bind="stateOf(row)" :run="row" /></template>
  </DataTable>
  <p v-if="points[chosen].reason" :class="['note', `tone-${stateOf(points[chosen]).tone}`]">
    Point {{ chosen }}: {{ points[chosen].reason }}
  </p>
  <p v-else class="note muted">Double-click a point, or press Enter, for its results.</p>
  <PointLosses v-if="sweep.kind === 'train'" class="losses padded" :points :chosen />
</template>

<style scoped>
.short {
  max-height: calc((var(--rows) + 1) * var(--row-height) + 4px);
}
.losses {
  flex: 1.5;
}
.note {
  padding: 6px 12px;
  font-size: 12px;
  overflow-wrap: anywhere;
}
</style>
