<script setup lang="ts">
import type { Run } from '../../main/api/runs';
import { type Tone, percentDone } from './describe';

defineProps<{ label: string; tone: Tone; run?: Run; explanation?: string }>();
</script>

<template>
  <span :class="tone ? `tone-${tone}` : 'muted'" :title="run?.reason ?? explanation">
    {{ percentDone(run) ?? label }}
  </span>
</template>
