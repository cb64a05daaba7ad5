<script setup lang="ts">
import { Wrench } from '@lucide/vue';
import { computed } from 'vue';
import type { Diagnostic, Fix } from '../../main/api/clusters';
import { formatCount } from '../../main/support/units';
import SeverityIcon from '../ui/SeverityIcon.vue';
import UiButton from '../ui/UiButton.vue';

const { diagnostics } = defineProps<{ diagnostics: Diagnostic[]; release: string }>();
const emit = defineEmits<{ open: [diagnostic: Diagnostic]; fix: [fix: Fix]; fixAll: [] }>();

const MAX_LISTED = 200;

const bySeverity = computed(() =>
  (['error', 'warning', 'info'] as const).map((level) => diagnostics.filter(({ severity }) => severity === level)),
);
const listed = computed(() => bySeverity.value.flat().slice(0, MAX_LISTED));
const summary = computed(() => {
  const [errors, warnings] = bySeverity.value;
  return `${formatCount(errors.length, 'error')}, ${formatCount(warnings.length, 'warning')}`;
});
const fixable = computed(() => diagnostics.filter(({ fix }) => fix?.safe).length);
</script>

<template>
  <section class="problems column grow" aria-label="Problems">
    <div class="heading row">
      <h2>Problems</h2>
      <span role="status" :class="['grow', bySeverity[0].length ? 'tone-error' : 'muted']">{{ summary }}</span>
      <UiButton v-if="fixable" :icon="Wrench" @click="emit('fixAll')">
        Apply {{ formatCount(fixable, 'safe fix', 'safe fixes') }}
      </UiButton>
    </div>
    <p v-if="!diagnostics.length" class="none tone-good">These files have no problems for Slurm {{ release }}.</p>
    <ul v-else class="scroll grow">
      <li v-for="item in listed" :key="`${item.file} ${item.from} ${item.severity} ${item.code}`" class="row">
        <button class="problem grow" :title="item.code" @click="emit('open', item)">
          <SeverityIcon :severity="item.severity" />
          <span>
            <span class="mono muted">{{ item.file }}:{{ item.line }}</span> {{ item.message }}
          </span>
        </button>
        <UiButton
          v-if="item.fix"
          variant="quiet"
          :icon="Wrench"
          :label="item.fix.title"
          @click="emit('fix', item.fix)"
        />
      </li>
      <li v-if="diagnostics.length > listed.length" class="none muted">
        {{ diagnostics.length - listed.length }} more are marked in the text.
      </li>
    </ul>
  </section>
</template>

<style scoped>
.problems {
  gap: 0;
}
.heading {
  min-height: 36px;
  padding: 0 8px 0 12px;
}
.none {
  padding: 4px 12px;
}
ul {
  margin: 0;
  padding: 0 8px 0 0;
  list-style: none;
}
.problem {
  display: flex;
  gap: 8px;
  padding: 4px 12px;
  border: none;
  background: none;
  color: inherit;
  font: inherit;
  text-align: left;
  overflow-wrap: anywhere;
  cursor: pointer;
}
.problem:hover {
  background: var(--hover);
}
.problem svg {
  margin-top: 2px;
}
</style>
