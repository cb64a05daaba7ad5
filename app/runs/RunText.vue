<script setup lang="ts">
import { watch } from 'vue';
import type { Run } from '../../main/api/runs';
import CodeEditor from '../ui/CodeEditor.vue';
import StateMessage from '../ui/StateMessage.vue';
import { api } from '../ui/api';
import type { Language } from '../ui/editor-setup';
import { useQuery } from '../ui/use-query';

const SHOWN_BYTES = 1024 ** 2;

const { run, path } = defineProps<{ run: Run; path: string; language: Language }>();
const { id } = run;
const { data, error, reload } = useQuery(async (signal) =>
  new TextDecoder().decode(await api.runs.readFile({ id, path, length: SHOWN_BYTES }, { signal })),
);
watch(() => run.state, reload);
</script>

<template>
  <StateMessage v-if="error" kind="error" :title="`${path} could not be read`" :detail="error" />
  <CodeEditor v-else-if="data" :model-value="data" :label="path" :language readonly />
</template>
