import { useLocalStorage } from '@vueuse/core';
import { computed, shallowReactive, watch, type ComputedRef, type Ref } from 'vue';
import { api } from '../ui/api';
import { confirm } from '../ui/dialogs';
import { useSelection } from '../ui/navigation';
import { useUnsaved } from '../ui/unsaved';
import { useQuery, type Query } from '../ui/use-query';
import { onReturn } from '../ui/visibility';
import { JobDraft } from './job-draft';

const FIRST_EXAMPLE = 'hybrid';

export interface Jobs {
  items: ComputedRef<{ id: string; label: string; isUnsaved: boolean }[] | undefined>;
  selected: Ref<string | undefined>;
  draft: Query<JobDraft>;
  create(name: string, text: string): Promise<void>;
  remove(draft: JobDraft): Promise<void>;
}

/** The jobs of the workspace. A job keeps its unsaved changes while another is shown. */
export function useJobs(): Jobs {
  const files = useQuery(() => api.jobs.list({}));
  const drafts = shallowReactive(new Map<string, JobDraft>());
  const selected = useSelection('jobs');
  useUnsaved(() => [...drafts.values()].filter((draft) => draft.isUnsaved).map(({ name }) => `Job ${name}`));
  onReturn(files.reload);

  // A draft stays listed when its file goes, so that its changes can still be saved.
  const listed = computed(() => {
    const onDisk = files.data.value;
    const orphans = [...drafts.values()].filter(
      (one) => one.isUnsaved && !onDisk?.some(({ name }) => name === one.name),
    );
    return onDisk && [...onDisk, ...orphans];
  });
  const lastShown = useLocalStorage('last job', FIRST_EXAMPLE);
  watch(selected, (name) => (lastShown.value = name ?? lastShown.value));
  watch(listed, (jobs = []) => {
    const names = jobs.map(({ name }) => name);
    selected.value = [selected.value, lastShown.value].find((name) => names.includes(name ?? '')) ?? names[0];
  });

  async function open({ name, file, dir }: Pick<JobDraft, 'name' | 'file' | 'dir'>): Promise<JobDraft> {
    await Promise.resolve(); // What follows must not make the query depend on the draft's text.
    const draft = drafts.get(name) ?? new JobDraft(name, file, dir);
    if (!draft.isUnsaved) await draft.reload();
    if (!drafts.has(name)) drafts.set(name, draft);
    return drafts.get(name)!;
  }

  return {
    items: computed(() =>
      listed.value?.map(({ name }) => ({ id: name, label: name, isUnsaved: drafts.get(name)?.isUnsaved ?? false })),
    ),
    selected,
    draft: useQuery(() => {
      const name = selected.value;
      const job = files.data.value?.find((one) => one.name === name);
      return job ? open(job) : Promise.resolve().then(() => drafts.get(name ?? '')!);
    }),
    async create(name, text) {
      const created = await api.jobs.create({ name, text });
      files.data.value = await api.jobs.list({});
      selected.value = created.name;
    },
    async remove({ name, file }) {
      const detail = `${file} is deleted. Its runs stay.`;
      if (!(await confirm({ title: `Delete ${name}?`, detail, action: 'Delete', danger: true }))) return;
      await api.jobs.remove({ file });
      drafts.delete(name);
      files.data.value = await api.jobs.list({});
    },
  };
}
