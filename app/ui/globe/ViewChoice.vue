<script setup lang="ts">
import UiChoice from '../UiChoice.vue';
import { VIEW_KINDS, type View } from './projection';

const view = defineModel<View>({ required: true });
</script>

<template>
  <UiChoice
    :model-value="view.kind"
    label="Projection"
    :options="VIEW_KINDS"
    @update:model-value="(kind) => (view = { ...view, kind })"
  />
</template>
