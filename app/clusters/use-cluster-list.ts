import { useLocalStorage } from '@vueuse/core';
import { type ComputedRef, type WritableComputedRef, computed } from 'vue';
import { api, desktop } from '../ui/api';
import { useSelection } from '../ui/navigation';
import { useQuery } from '../ui/use-query';

export interface ClusterItem {
  /** Its folder. */
  id: string;
  label: string;
  detail?: string;
  isOutside: boolean;
}

export interface ClusterList {
  /** Undefined until the workspace has been read. */
  items: ComputedRef<ClusterItem[] | undefined>;
  dir: WritableComputedRef<string | undefined>;
  openFolder(): Promise<void>;
  /** Takes a folder from outside the workspace off the list. */
  forget(dir: string): void;
  reload(): void;
}

export function useClusterList(): ClusterList {
  const outside = useLocalStorage<string[]>('cluster-folders-v1', []);
  const selection = useSelection('clusters');
  const listed = useQuery((signal) => api.clusters.list({}, { signal }));

  const items = computed(() => {
    const own = listed.data.value?.map(({ name, dir, site }) => ({
      id: dir,
      label: name,
      detail: site.host,
      isOutside: false,
    }));
    const others = outside.value.filter((dir) => !own?.some(({ id }) => id === dir));
    return (
      own && [...own, ...others.map((id) => ({ id, label: id.split(/[\\/]/).at(-1)!, detail: id, isOutside: true }))]
    );
  });
  const dir = computed({
    get: () =>
      (items.value?.find(({ id, label }) => [id, label].includes(selection.value ?? '')) ?? items.value?.at(0))?.id,
    set: (folder) => (selection.value = folder),
  });
  const forget = (folder: string): void => void (outside.value = outside.value.filter((other) => other !== folder));

  async function openFolder(): Promise<void> {
    const chosen = await desktop.chooseFolder({ title: 'Open a folder of Slurm configuration files' });
    if (!chosen) return;
    const opened = await api.clusters.open({ dir: chosen });
    outside.value = [...new Set([...outside.value, opened.dir])];
    dir.value = opened.dir;
  }

  return { items, dir, openFolder, forget, reload: listed.reload };
}
