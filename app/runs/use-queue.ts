import type { Ref } from 'vue';
import type { QueuedJob } from '../../main/api/hosts';
import { api } from '../ui/api';
import { type Query, useQuery } from '../ui/use-query';
import { usePolling } from '../ui/visibility';
import { QueueRow, type Row } from './rows';

const QUEUE_EVERY_MS = 30_000;

export interface Queue {
  host: string;
  rows: Row[];
  /** The first jobs of a long queue are shown while the rest arrive. */
  isWhole: boolean;
}

/** Everybody's jobs on a host, or none while no host is chosen. */
export function useQueue(chosen: Ref<string>): Query<Queue> {
  const queue = useQuery(async (signal): Promise<Queue> => {
    const host = chosen.value;
    const rows: Row[] = [];
    function onEvent(jobs: QueuedJob[]): void {
      for (const job of jobs) rows.push(new QueueRow(host, job));
      if (queue.data.value?.host !== host) queue.data.value = { host, rows: [...rows], isWhole: false };
    }
    if (host) await api.hosts.queueInBatches({ host }, { signal, onEvent });
    return { host, rows, isWhole: true };
  });
  // After a failure, asking again could mean asking the user for a password again.
  usePolling(() => queue.loading.value || queue.error.value || queue.reload(), QUEUE_EVERY_MS);
  return queue;
}
