<script setup lang="ts">
import type { EpochRecord } from '../../../main/api/training';
import DataTable from '../../ui/DataTable.vue';
import StateMessage from '../../ui/StateMessage.vue';
import type { Column } from '../../ui/data-table';
import { formatValue } from '../../ui/format';

defineProps<{ epochs: EpochRecord[] }>();

const VALUES: Record<string, (epoch: EpochRecord) => number | undefined> = {
  Epoch: ({ epoch }) => epoch,
  Step: ({ step }) => step,
  Rate: ({ rate }) => rate,
  'Time (s)': ({ seconds }) => seconds,
  Training: ({ trainingLoss }) => trainingLoss,
  Validation: ({ validation }) => validation?.loss,
  'Mean only': ({ validation }) => validation?.mean,
  'Copy only': ({ validation }) => validation?.copy,
};

const columns = Object.entries(VALUES).map(([label, value], index): Column<EpochRecord> => ({
  id: `column${index}`,
  label,
  value,
  text: (epoch) => (value(epoch) === undefined ? '' : formatValue(value(epoch)!)),
  numeric: true,
}));
</script>

<template>
  <DataTable v-if="epochs.length > 0" label="Losses by epoch" :columns :rows="epochs" />
  <StateMessage v-else title="No epoch has ended" detail="Each epoch's losses are listed here when it ends." />
</template>
