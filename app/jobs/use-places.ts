import { computed, onActivated, shallowReactive, watch, type ComputedRef, type WritableComputedRef } from 'vue';
import type { Target } from '../../main/api/jobs';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';
import type { JobDraft } from './job-draft';

export interface Place {
  id: string;
  label: string;
  target: Target;
  /** The SSH host that runs jobs for it. */
  host?: string;
}

export interface Places {
  all: ComputedRef<Place[]>;
  /** The place that the job is drawn on. Undefined until one is found for it. */
  current: ComputedRef<Place | undefined>;
  chosen: WritableComputedRef<string | undefined>;
}

const HERE: Place = { id: 'here', label: 'This machine', target: {} };

/** Where jobs can be placed. A job starts on the first place that holds it; no host is contacted unasked. */
export function usePlaces(draft: () => JobDraft | undefined): Places {
  const clusters = useQuery(() => api.clusters.list({}));
  const hosts = useQuery(() => api.hosts.list({}));
  onActivated(() => [clusters, hosts].forEach((query) => query.reload()));
  const all = computed((): Place[] => [
    HERE,
    ...(clusters.data.value ?? []).map(({ name, dir, site }) => ({
      id: `cluster ${name}`,
      label: `Cluster ${name}`,
      target: { cluster: dir },
      host: site.host,
    })),
    ...(hosts.data.value ?? []).map(({ name }) => ({
      id: `host ${name}`,
      label: `Host ${name}`,
      target: { host: name },
      host: name,
    })),
  ]);

  async function firstThatHolds({ file, text }: JobDraft): Promise<Place> {
    for (const place of all.value.filter(({ target }) => !target.host)) {
      const design = await api.jobs.design({ file, text, ...place.target }).catch(() => undefined);
      if (design?.picture && !design.picture.usage.isCrowded) return place;
    }
    return HERE;
  }

  const choices = shallowReactive(new Map<string, string | undefined>());
  watch([draft, clusters.loading], async ([job, isLoading]) => {
    if (!job || isLoading || choices.has(job.file)) return;
    const { id } = await firstThatHolds(job);
    if (!choices.has(job.file)) choices.set(job.file, id);
  });
  const chosen = computed({
    get: () => choices.get(draft()?.file ?? ''),
    set: (id) => void choices.set(draft()?.file ?? '', id),
  });
  const current = computed(() =>
    chosen.value ? (all.value.find(({ id }) => id === chosen.value) ?? HERE) : undefined,
  );
  return { all, current, chosen };
}
