<script setup lang="ts">
import { computed, ref } from 'vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiField from '../ui/UiField.vue';
import { useAttempt } from '../ui/use-attempt';

const props = defineProps<{
  /** An imported script is offered as the only template. */
  templates: { id: string; title: string; text: string }[];
  create(name: string, text: string): Promise<void>;
}>();
const emit = defineEmits<{ close: [] }>();

const chosen = ref(props.templates[0].id);
const template = computed(() => props.templates.find(({ id }) => id === chosen.value)!);
const name = ref('');

const { isBusy, error, attempt } = useAttempt(async () => {
  await props.create(name.value || chosen.value, template.value.text);
  emit('close');
});
</script>

<template>
  <UiDialog title="New job" :width="560" @close="emit('close')" @submit="attempt">
    <UiField label="Start from">
      <select v-model="chosen">
        <option v-for="{ id, title } in templates" :key="id" :value="id">{{ title }}</option>
      </select>
    </UiField>
    <UiField label="Name" :error><input v-model="name" :placeholder="chosen" /></UiField>
    <pre class="preview scroll" tabindex="0">{{ template.text }}</pre>
    <template #actions>
      <UiButton @click="emit('close')">Cancel</UiButton>
      <UiButton variant="primary" type="submit" :disabled="isBusy">Create</UiButton>
    </template>
  </UiDialog>
</template>

<style scoped>
.preview {
  height: 260px;
  margin: 0;
  padding: 8px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--background);
}
</style>
