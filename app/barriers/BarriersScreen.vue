<script setup lang="ts">
import { Download, Play, Plus, Save } from '@lucide/vue';
import { createReusableTemplate, refDebounced } from '@vueuse/core';
import { computed, shallowRef, watch, watchEffect } from 'vue';
import type { Policy, ProgramRun } from '../../main/api/graph';
import { runItem } from '../runs/describe';
import { runsWithPoint, watchRuns } from '../runs/run-list';
import CodeEditor from '../ui/CodeEditor.vue';
import ItemList from '../ui/ItemList.vue';
import ScreenLayout from '../ui/ScreenLayout.vue';
import SplitPane from '../ui/SplitPane.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiChoice from '../ui/UiChoice.vue';
import UiField from '../ui/UiField.vue';
import { api } from '../ui/api';
import { runCommand, useCommands } from '../ui/commands';
import { ask } from '../ui/dialogs';
import { exportFile } from '../ui/export';
import { useSelection } from '../ui/navigation';
import { useQuery } from '../ui/use-query';
import PlanInspector, { type PlanSource } from './PlanInspector.vue';
import { POLICIES } from './policies';
import { usePrograms } from './use-programs';

/** The selection is a run's id, or a program's file name after this. */
const PROGRAM = 'programs/';
const TYPING_PAUSE_MS = 120;

const [DefinePlan, ThePlan] = createReusableTemplate();
watchRuns();
const programs = usePrograms();
const selection = useSelection('barriers');
const policy = shallowRef<Policy>('levelled');
const rank = shallowRef(0);

const items = computed(() => [
  ...(programs.files.value ?? []).map((name) => ({
    id: PROGRAM + name,
    label: name.replace(/\.\w+$/, ''),
    isUnsaved: programs.isEdited(name),
    detail: 'Tensor program',
  })),
  ...runsWithPoint(selection.value)
    .filter((run) => run.hasPlan)
    .map(runItem),
]);
const file = computed(() => (selection.value?.startsWith(PROGRAM) ? selection.value.slice(PROGRAM.length) : undefined));
const draft = computed(() => (file.value ? programs.drafts.get(file.value) : undefined));
const text = refDebounced(
  computed(() => draft.value?.text),
  () => (file.value && programs.isEdited(file.value) ? TYPING_PAUSE_MS : 0),
);

watchEffect(() => {
  if (!programs.files.value) return;
  selection.value ??= (items.value.find(({ id }) => id.includes('view-of')) ?? items.value.at(0))?.id;
});
watch(file, () => file.value && programs.load(file.value), { immediate: true });
watch(selection, () => (rank.value = 0));

const source = computed((): PlanSource | undefined => {
  if (file.value) return text.value === undefined ? undefined : { text: text.value };
  return selection.value ? { runId: selection.value, rank: rank.value } : undefined;
});
const {
  data: shown,
  error,
  loading,
} = useQuery((signal) => {
  const asked = source.value;
  return (
    asked &&
    api.graph.plan({ source: asked, policy: policy.value }, { signal }).then((report) => ({ source: asked, report }))
  );
});
const { data: diagnostics } = useQuery(async (signal) => {
  const problems = text.value === undefined ? [] : await api.graph.check({ text: text.value }, { signal });
  return problems.map((problem) => ({ ...problem, severity: 'error' as const }));
});

const outcome = shallowRef<ProgramRun>();
const running = shallowRef(false);
const unsafe = computed(() => Boolean(shown.value?.report.plan.missed.length));
// The last plan stays in view while the next one is made, and must not be taken for it.
const isCurrent = computed(
  () => shown.value !== undefined && !error.value && !loading.value && text.value === draft.value?.text,
);
const runnable = computed(() => draft.value !== undefined && isCurrent.value && !unsafe.value && !running.value);
watch(shown, () => (outcome.value = undefined));

async function run(): Promise<void> {
  const started = shown.value;
  if (!started || !('text' in started.source)) return;
  running.value = true;
  const input = { source: started.source, policy: policy.value, measure: true };
  const result = await api.graph.run(input).finally(() => (running.value = false));
  if (shown.value === started) outcome.value = result;
}

async function exportTrace(): Promise<void> {
  const { milliseconds } = outcome.value?.plan ?? {};
  const trace = await api.graph.trace({ source: shown.value!.source, policy: policy.value, milliseconds });
  await exportFile(`${file.value ?? selection.value!.replace('/', '-point-')}.trace.json`, trace);
}

async function create(): Promise<void> {
  const name = (await ask({ kind: 'text', title: 'Name of the new tensor program', action: 'Create' }))?.trim();
  if (!name) return;
  await programs.create(`${name}.yaml`);
  selection.value = `${PROGRAM}${name}.yaml`;
}

useCommands(
  { id: 'new', title: 'New tensor program…', keys: 'Ctrl+N', run: create },
  {
    id: 'save',
    title: 'Save the program',
    keys: 'Ctrl+S',
    enabled: () => !!draft.value,
    run: () => programs.save(file.value!),
  },
  { id: 'graph.run', title: 'Run and time the program', keys: 'Ctrl+Enter', enabled: () => runnable.value, run },
  { id: 'graph.trace', title: 'Export a trace for Perfetto…', enabled: () => isCurrent.value, run: exportTrace },
);
</script>

<template>
  <ScreenLayout title="Barriers">
    <template #sidebar-actions>
      <UiButton variant="quiet" :icon="Plus" label="New tensor program" @click="create" />
    </template>
    <template #sidebar><ItemList v-model="selection" label="Programs and runs" :items /></template>
    <template v-if="selection" #toolbar>
      <UiChoice v-model="policy" label="Policy" :options="POLICIES" />
      <UiField v-if="shown && shown.report.ranks > 1" label="Rank" inline>
        <select v-model="rank">
          <option v-for="count in shown.report.ranks" :key="count" :value="count - 1">{{ count - 1 }}</option>
        </select>
      </UiField>
      <span class="grow ellipsis tone-error">{{ unsafe ? 'A plan that misses a hazard is never run.' : '' }}</span>
      <UiButton :icon="Download" :disabled="!isCurrent" @click="exportTrace">Trace</UiButton>
      <template v-if="file">
        <UiButton :icon="Save" :disabled="!programs.isEdited(file)" @click="programs.save(file)">Save</UiButton>
        <UiButton variant="primary" :icon="Play" :disabled="!runnable" @click="run">Run and time</UiButton>
      </template>
    </template>

    <DefinePlan>
      <StateMessage v-if="error" kind="error" title="There is no plan" :detail="error" />
      <PlanInspector v-else-if="shown" v-bind="shown" :outcome />
      <StateMessage v-else kind="loading" title="Planning" />
    </DefinePlan>
    <SplitPane v-if="draft" label="Program and plan" :first="40">
      <template #first>
        <CodeEditor v-model="draft.text" label="Tensor program" language="yaml" wrap :document-id="file" :diagnostics />
      </template>
      <template #second><ThePlan /></template>
    </SplitPane>
    <ThePlan v-else-if="selection" />
    <StateMessage
      v-else-if="programs.files.value"
      title="Nothing has a plan yet"
      detail="Every solve, simulation and training run keeps its plan. Or write a tensor program, and watch it being planned."
    >
      <UiButton variant="primary" @click="create">New program</UiButton>
      <UiButton @click="runCommand('workspace.examples')">Add the examples</UiButton>
    </StateMessage>
  </ScreenLayout>
</template>
