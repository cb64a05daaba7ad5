<script setup lang="ts">
import { reactive } from 'vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiChoice from '../../ui/UiChoice.vue';
import UiField from '../../ui/UiField.vue';
import { api } from '../../ui/api';
import { useQuery } from '../../ui/use-query';
import HierarchyView from './HierarchyView.vue';

const METHODS = {
  auto: 'Chosen by cost',
  chains: 'Chains of a length',
  'both-ends': 'From both ends',
  cyclic: 'Cyclic reduction',
  sequential: 'Sequential',
};
const DEVICES = [
  { value: 'cpu', label: 'This CPU' },
  { value: 'h100', label: 'H100' },
] as const;

const form = reactive({
  blocks: 50,
  blockSize: 4,
  partitions: 1,
  length: 6,
  method: 'chains' as keyof typeof METHODS,
  device: 'cpu' as 'cpu' | 'h100',
});
const { data, error } = useQuery((signal) => {
  const { method, length, ...rest } = form;
  return api.solver.hierarchy({ ...rest, hierarchy: method === 'chains' ? length : method }, { signal });
});
</script>

<template>
  <div class="column grow padded">
    <div class="controls row wrap">
      <UiField label="Blocks" inline><input v-model.number="form.blocks" type="number" min="1" /></UiField>
      <UiField label="Partitions" inline><input v-model.number="form.partitions" type="number" min="1" /></UiField>
      <UiField label="Hierarchy" inline>
        <select v-model="form.method">
          <option v-for="(label, value) in METHODS" :key="value" :value>{{ label }}</option>
        </select>
      </UiField>
      <UiField v-if="form.method === 'chains'" label="Length" inline
        ><input v-model.number="form.length" type="number" min="1"
      /></UiField>
      <template v-if="form.method === 'auto'">
        <UiField label="Block size" inline><input v-model.number="form.blockSize" type="number" min="1" /></UiField>
        <UiChoice v-model="form.device" label="Device" :options="DEVICES" />
      </template>
    </div>
    <StateMessage v-if="error" kind="error" title="These sizes cannot be planned" :detail="error" />
    <HierarchyView v-else-if="data" :hierarchy="data" />
    <StateMessage v-else kind="loading" title="Planning" />
  </div>
</template>

<style scoped>
.controls {
  gap: 8px 16px;
  margin-bottom: 8px;
}
input {
  width: 88px;
}
</style>
