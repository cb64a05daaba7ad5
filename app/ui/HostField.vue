<script setup lang="ts">
import { useId } from 'vue';
import UiField from './UiField.vue';
import { api } from './api';
import { useQuery } from './use-query';

const host = defineModel<string>({ required: true });
const id = useId();
const known = useQuery((signal) => api.hosts.list({}, { signal })).data;
</script>

<template>
  <UiField label="SSH host">
    <input v-model.trim="host" :list="id" required placeholder="A name from your SSH configuration, or user@host" />
    <datalist :id>
      <option v-for="{ name } in known" :key="name" :value="name" />
    </datalist>
  </UiField>
</template>
