<script setup lang="ts">
import { Copy, Download } from '@lucide/vue';
import { computed, ref } from 'vue';
import type { Design, Target } from '../../main/api/jobs';
import { formatCount } from '../../main/support/units';
import CodeEditor from '../ui/CodeEditor.vue';
import FigureFrame from '../ui/FigureFrame.vue';
import SplitPane from '../ui/SplitPane.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiTabs from '../ui/UiTabs.vue';
import { desktop } from '../ui/api';
import { exportFile } from '../ui/export';
import { palette } from '../ui/palette';
import { showNotice } from '../ui/toasts';
import PlacementPicture from './PlacementPicture.vue';
import RankTable from './RankTable.vue';
import type { JobDraft } from './job-draft';

const { design, draft } = defineProps<{ design: Design; draft: JobDraft; target: Target }>();

const TABS = [
  { id: 'script', label: 'Script' },
  { id: 'ranks', label: 'Ranks' },
] as const;
const tab = ref<(typeof TABS)[number]['id']>('script');

const summary = computed(() => {
  if (!design.picture) return '';
  const { ranks, nodes, cores, totalCores, devices, totalDevices } = design.picture.usage;
  const used = `${cores} of ${totalCores} cores${totalDevices > 0 ? `, ${devices} of ${totalDevices} devices` : ''}`;
  return `${formatCount(ranks, 'rank')} on ${formatCount(nodes, 'node')}: ${used}`;
});

async function copy(text: string): Promise<void> {
  await desktop.copyText({ text });
  showNotice('Copied the script');
}
</script>

<template>
  <SplitPane v-if="design.picture" label="Placement and script" direction="vertical" :first="58">
    <template #first>
      <FigureFrame title="Placement" class="grow padded">
        <template #actions>
          <span class="muted ellipsis">{{ summary }}</span>
        </template>
        <div class="legend row wrap">
          <span v-for="(name, index) in design.picture.groups" :key="index" class="row">
            <span class="swatch" :style="{ background: palette.series(index) }" />{{ name }}
          </span>
          <span class="muted">Cores show their rank; idle ones are hatched.</span>
        </div>
        <PlacementPicture :tiles="design.picture.tiles" :groups="design.picture.groups" />
      </FigureFrame>
    </template>
    <template #second>
      <UiTabs v-model="tab" label="Outcome" :tabs="TABS">
        <template v-if="design.script && tab === 'script'" #actions>
          <UiButton variant="quiet" :icon="Copy" label="Copy the script" @click="copy(design.script)" />
          <UiButton
            variant="quiet"
            :icon="Download"
            label="Save the script"
            @click="exportFile(`${draft.name}.sh`, design.script)"
          />
        </template>
        <template #script>
          <CodeEditor v-if="design.script" :model-value="design.script" label="Script" language="shell" readonly />
          <StateMessage v-else title="No script yet" detail="It appears once the error above is mended." />
        </template>
        <template #ranks><RankTable :file="draft.file" :text="draft.text" :target /></template>
      </UiTabs>
    </template>
  </SplitPane>
  <StateMessage v-else title="Nothing is placed" detail="Mend the error above, or place the job somewhere else." />
</template>

<style scoped>
.legend {
  flex: none;
  gap: 2px 14px;
}

.legend .row {
  gap: 5px;
}
</style>
