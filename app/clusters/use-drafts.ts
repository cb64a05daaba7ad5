import { type ComputedRef, type Ref, computed, shallowReactive } from 'vue';
import type { ConfigFiles, Folder } from '../../main/api/clusters';
import { api } from '../ui/api';
import { orOverwrite } from '../ui/overwrite';
import { useUnsaved } from '../ui/unsaved';
import { useQuery } from '../ui/use-query';

/** A folder as it was last read or saved, and its texts as they are being edited. */
interface Draft {
  saved: Folder;
  files: ConfigFiles;
}

export interface Drafts {
  files: ComputedRef<ConfigFiles | undefined>;
  changed: ComputedRef<string[]>;
  error: Ref<string | undefined>;
  isChanged(dir: string): boolean;
  edit(files: ConfigFiles): void;
  save(): Promise<boolean>;
  revert(): void;
  /** Takes up what changed on disk, except in files that are being edited. */
  refresh(): void;
}

function changedIn(draft: Draft | undefined): string[] {
  return draft ? Object.keys(draft.files).filter((name) => draft.files[name] !== draft.saved.files[name]) : [];
}

function only<T>(record: Record<string, T>, names: string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([name]) => names.includes(name)));
}

/** An edited file keeps its old revision, so that saving it notices a change on disk. */
function merge(fresh: Folder, draft: Draft | undefined): Draft {
  const edited = changedIn(draft);
  const others = Object.keys(fresh.files).filter((name) => !edited.includes(name));
  const revisions = { ...only(fresh.revisions, others), ...only(draft?.saved.revisions ?? {}, edited) };
  return { saved: { ...fresh, revisions }, files: { ...fresh.files, ...only(draft?.files ?? {}, edited) } };
}

/** Edits are kept for every folder that was opened, until they are saved or reverted. */
export function useDrafts(dir: Ref<string | undefined>): Drafts {
  const drafts = shallowReactive(new Map<string, Draft>());
  const current = computed(() => drafts.get(dir.value ?? ''));
  useUnsaved(() => [...drafts].flatMap(([folder, draft]) => changedIn(draft).map((name) => `${folder}/${name}`)));

  const { error, reload } = useQuery(async (signal) => {
    const folder = dir.value;
    if (folder === undefined) return;
    const fresh = await api.clusters.open({ dir: folder }, { signal });
    drafts.set(folder, merge(fresh, drafts.get(folder)));
  });

  async function save(): Promise<boolean> {
    const [folder, draft] = [dir.value!, current.value!];
    const files = only(draft.files, changedIn(draft));
    const request = { dir: folder, files, revisions: draft.saved.revisions };
    const revisions = await orOverwrite((overwrite) => api.clusters.save({ ...request, overwrite }));
    if (!revisions) return false;
    const { saved, files: latest } = drafts.get(folder)!;
    const written = {
      dir: folder,
      files: { ...saved.files, ...files },
      revisions: { ...saved.revisions, ...revisions },
    };
    drafts.set(folder, { saved: written, files: latest });
    // A new Include is read only now.
    reload();
    return true;
  }

  return {
    files: computed(() => current.value?.files),
    changed: computed(() => changedIn(current.value)),
    error,
    isChanged: (folder) => changedIn(drafts.get(folder)).length > 0,
    edit: (files) => drafts.set(dir.value!, { ...current.value!, files }),
    save,
    revert() {
      drafts.set(dir.value!, { ...current.value!, files: current.value!.saved.files });
      reload();
    },
    refresh: reload,
  };
}
