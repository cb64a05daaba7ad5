<script setup lang="ts">
import pLimit from 'p-limit';
import { computed, nextTick, shallowRef, useTemplateRef } from 'vue';
import type { ConfigFiles, Fix, Inspection } from '../../main/api/clusters';
import SplitPane from '../ui/SplitPane.vue';
import StateMessage from '../ui/StateMessage.vue';
import { api } from '../ui/api';
import { useCommands } from '../ui/commands';
import { showError } from '../ui/toasts';
import { useQuery } from '../ui/use-query';
import ConfigEditor from './ConfigEditor.vue';
import NodePanel, { type Assignment } from './NodePanel.vue';
import PartitionMap from './PartitionMap.vue';
import ProblemList from './ProblemList.vue';
import type { NodeStates } from './use-live-nodes';

const props = defineProps<{
  dir: string;
  files: ConfigFiles;
  changed: string[];
  release?: string;
  states?: NodeStates;
}>();
const emit = defineEmits<{ edit: [files: ConfigFiles]; inspected: [inspection: Inspection] }>();

const editor = useTemplateRef('editor');
const file = shallowRef('slurm.conf');
const selection = shallowRef<{ node?: string; at?: { file: string; line: number } }>({});

/** Checks run one at a time, so that fast typing in a large file never builds a queue. */
const checkInTurn = pLimit(1);
const query = useQuery(async (signal) => {
  const request = { files: props.files, release: props.release, ...selection.value };
  const result = await checkInTurn(() => (signal.throwIfAborted(), api.clusters.inspect(request)));
  emit('inspected', result);
  return { ...result, files: request.files };
});
const inspection = query.data;
const diagnostics = computed(() => inspection.value?.diagnostics ?? []);

function followCursor(line: number): void {
  const { at } = selection.value;
  if (at?.line === line && at.file === file.value) return;
  selection.value = { node: inspection.value?.node?.name, at: { file: file.value, line } };
}

async function reveal(device: number): Promise<void> {
  const source = inspection.value?.deviceLines[device];
  if (source) await editor.value?.show(source.file, source.line, false);
}

/** Shows the file first, so that the change is seen and Undo takes it back. */
async function change(make: (files: ConfigFiles) => Promise<ConfigFiles>): Promise<void> {
  const before = props.files;
  const after = await make(before);
  const touched = Object.keys(after).filter((name) => after[name] !== before[name]);
  if (props.files !== before || touched.length === 0) return;
  if (!touched.includes(file.value)) await editor.value?.show(touched[0]);
  emit('edit', after);
}

/** A fix's offsets hold only for the texts that were checked. */
async function applyFix({ edits }: Fix): Promise<void> {
  if (inspection.value?.files === props.files) await change((files) => api.clusters.mend({ files, edits }));
}

const fixAll = (): Promise<void> => change((files) => api.clusters.mend({ files, release: props.release }));

/** Clicks may come faster than the drawing follows, so each waits for the one before and starts from its text. */
const assignInTurn = pLimit(1);
function assign({ device, change: changeOf }: Assignment): void {
  const target = { release: props.release, node: inspection.value!.node!.name };
  const apply = async (files: ConfigFiles): Promise<ConfigFiles> => {
    const { node } = await api.clusters.inspect({ files, ...target });
    const now = node?.devices.at(device ?? Infinity) ?? { cores: [], hcas: node?.hostHcas ?? [] };
    return api.clusters.assign({ files, ...target, device, ...changeOf(now) });
  };
  assignInTurn(() => change(apply).then(() => nextTick())).catch(showError);
}

const addProlog = (): Promise<void> =>
  change(async (files) => ({ ...files, 'taskprolog.sh': await api.clusters.prolog({}) }));

useCommands(
  {
    id: 'cluster-prolog',
    title: 'Add the Vector Engine task prolog',
    enabled: () => !('taskprolog.sh' in props.files),
    run: addProlog,
  },
  {
    id: 'cluster-fix',
    title: 'Apply safe fixes',
    enabled: () => diagnostics.value.some(({ fix }) => fix?.safe),
    run: fixAll,
  },
);
</script>

<template>
  <SplitPane label="Text and drawing" :first="54">
    <template #first>
      <SplitPane label="Text and problems" direction="vertical" :first="70">
        <template #first>
          <ConfigEditor
            ref="editor"
            v-model:file="file"
            :dir
            :files
            :changed
            :diagnostics
            :release="inspection?.release"
            @edit="emit('edit', $event)"
            @fix="applyFix"
            @cursor="followCursor"
          />
        </template>
        <template #second>
          <StateMessage
            v-if="query.error.value"
            kind="error"
            title="The files were not checked"
            :detail="query.error.value"
          />
          <ProblemList
            v-else-if="inspection"
            :diagnostics
            :release="inspection.release"
            @open="editor?.show($event.file, $event.line)"
            @fix="applyFix"
            @fix-all="fixAll"
          />
        </template>
      </SplitPane>
    </template>
    <template #second>
      <SplitPane v-if="inspection?.node" label="Node and partitions" direction="vertical" :first="62">
        <template #first>
          <NodePanel
            :node="inspection.node"
            :alike="inspection.alike"
            :near-cores="inspection.nearCores"
            @assign="assign"
            @reveal="reveal"
            @undo="editor?.undo()"
          />
        </template>
        <template #second>
          <PartitionMap :inspection :states @select="selection = { node: $event }"><slot name="live" /></PartitionMap>
        </template>
      </SplitPane>
      <StateMessage v-else-if="inspection" title="No nodes to draw" detail="Add a NodeName line to slurm.conf." />
      <StateMessage v-else kind="loading" title="Reading the cluster" />
    </template>
  </SplitPane>
</template>
