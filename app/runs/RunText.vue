<script setup lang="ts">
import { computed } from 'vue';
import type { Run } from '../../main/api/runs';
import StateMessage from '../ui/StateMessage.vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';

const SHOWN_BYTES = 1024 ** 2;

const { run, path } = defineProps<{ run: Run; path: string }>();
const request = computed(() => `${run.id} ${run.attempt} ${run.state}`);
const { data, error } = useQuery(async (signal) => {
  const [id] = request.value.split(' ');
  return new TextDecoder().decode(await api.runs.readFile({ id, path, length: SHOWN_BYTES }, { signal }));
});
</script>

<template>
  <StateMessage v-if="error" kind="error" :title="`${path} could not be read`" :detail="error" />
  <pre v-else class="text grow scroll padded" tabindex="0" role="region" :aria-label="path">{{ data }}</pre>
</template>

<style scoped>
.text {
  margin: 0;
}
</style>
