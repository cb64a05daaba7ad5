import { type Ref, type ShallowRef, computed, shallowRef, watch } from 'vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';
import { usePolling } from '../ui/visibility';

export type NodeStates = Map<string, { state: string; reason?: string }>;

export interface LiveNodes {
  /** The host that is being followed. */
  host: ShallowRef<string | undefined>;
  states: Ref<NodeStates | undefined>;
  release: Ref<string | undefined>;
  error: Ref<string | undefined>;
}

/** Slurm's controller is shared, so it is asked no more often than this. */
const POLL_MILLISECONDS = 30_000;

/** Nothing is contacted until `host` is set, and another cluster starts disconnected. */
export function useLiveNodes(cluster: Ref<unknown>): LiveNodes {
  const host = shallowRef<string>();
  watch(cluster, () => (host.value = undefined));
  const release = useQuery((signal) =>
    host.value ? api.clusters.hostRelease({ host: host.value }, { signal }) : undefined,
  );
  const nodes = useQuery(async (signal) => {
    // One question at a time, so that a first login is not asked for twice.
    if (!host.value || !release.data.value || release.loading.value) return undefined;
    const list = await api.hosts.nodes({ host: host.value }, { signal });
    return new Map(list.map(({ name, state, reason }) => [name, { state, reason }]));
  });
  const error = computed(() => release.error.value ?? nodes.error.value);

  usePolling(() => !nodes.loading.value && !error.value && nodes.reload(), POLL_MILLISECONDS);
  return { host, states: nodes.data, release: release.data, error };
}
