<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import { openPrompts } from '../ui/dialogs';

const prompt = computed(() => openPrompts.at(0));
const typed = shallowRef('');
const answered = shallowRef(0);
watch(prompt, () => (typed.value = prompt.value?.initial ?? ''));

function answer(value?: string): void {
  openPrompts.shift()?.answer(value);
  answered.value++;
}
</script>

<template>
  <UiDialog
    v-if="prompt"
    :key="answered"
    :title="prompt.title"
    @close="answer()"
    @submit="answer(prompt.kind === 'confirm' ? 'yes' : typed)"
  >
    <p v-if="prompt.detail" class="detail">{{ prompt.detail }}</p>
    <input
      v-if="prompt.kind !== 'confirm'"
      v-model="typed"
      :type="prompt.kind === 'secret' ? 'password' : 'text'"
      :aria-label="prompt.title"
    />
    <template #actions>
      <UiButton @click="answer()">{{ prompt.refusal ?? 'Cancel' }}</UiButton>
      <UiButton type="submit" :variant="prompt.danger ? 'danger' : 'primary'">
        {{ prompt.action ?? (prompt.kind === 'confirm' ? 'Yes' : 'OK') }}
      </UiButton>
    </template>
  </UiDialog>
</template>

<style scoped>
.detail {
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>
