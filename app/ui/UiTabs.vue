<script setup lang="ts" generic="Id extends string">
import { TabsContent, TabsList, TabsRoot, TabsTrigger } from 'reka-ui';

defineProps<{ label: string; tabs: readonly { id: Id; label: string }[] }>();
const current = defineModel<Id>({ required: true });
</script>

<template>
  <TabsRoot v-model="current" class="tabs">
    <div class="bar row">
      <TabsList class="list grow" :aria-label="label">
        <TabsTrigger v-for="tab in tabs" :key="tab.id" :value="tab.id" class="tab">
          <slot name="tab" :tab>{{ tab.label }}</slot>
        </TabsTrigger>
      </TabsList>
      <slot name="actions" />
    </div>
    <TabsContent v-for="tab in tabs" :key="tab.id" :value="tab.id" class="panel grow">
      <slot :name="tab.id"><slot :tab /></slot>
    </TabsContent>
  </TabsRoot>
</template>

<style scoped>
.tabs,
.panel:not([hidden]) {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
}
.bar {
  flex: none;
  padding-right: 8px;
  border-bottom: 1px solid var(--border);
}
.list {
  display: flex;
  overflow-x: auto;
}
.tab {
  display: flex;
  align-items: center;
  gap: 6px;
  height: 32px;
  padding: 0 12px;
  border: 0;
  background: none;
  color: var(--muted);
  white-space: nowrap;
  cursor: pointer;
}
.tab:hover {
  color: var(--text);
}
.tab[data-state='active'] {
  box-shadow: inset 0 -2px var(--accent);
  color: var(--text);
}
</style>
