import { reactive, shallowRef, type ShallowRef } from 'vue';
import { api } from '../ui/api';
import { orOverwrite } from '../ui/overwrite';
import { useUnsaved } from '../ui/unsaved';
import { onReturn } from '../ui/visibility';

const STARTER = `tensors:
  a: { shape: [4, 4] }
  b: { shape: [4, 4] }
views:
  turned: { of: a, transpose: [0, 1] }
ops:
  - { op: fill, out: a, value: 1 }
  - { op: add, in: [a, turned], out: b }
`;

interface Draft {
  text: string;
  saved: string;
  revision: string;
}

interface Programs {
  files: ShallowRef<string[] | undefined>;
  drafts: Map<string, Draft>;
  isEdited(file: string): boolean;
  load(file: string): Promise<void>;
  save(file: string): Promise<void>;
  create(file: string): Promise<void>;
}

/** The workspace's tensor programs, and the edits to them that are not saved yet. */
export function usePrograms(): Programs {
  const files = shallowRef<string[]>();
  const drafts = reactive(new Map<string, Draft>());
  const isEdited = (file: string): boolean => drafts.get(file)?.text !== drafts.get(file)?.saved;
  const edited = (): string[] => [...drafts.keys()].filter(isEdited);

  async function load(file: string): Promise<void> {
    const { text, revision } = await api.programs.read({ file });
    if (!isEdited(file)) drafts.set(file, { text, saved: text, revision });
  }

  async function refresh(): Promise<void> {
    const found = await api.programs.list();
    files.value = [...new Set([...found, ...edited()])];
    await Promise.all(found.filter((file) => drafts.has(file)).map(load));
  }

  async function save(file: string): Promise<void> {
    const draft = drafts.get(file)!;
    const { text } = draft;
    const revision = await orOverwrite(async (overwrite) => {
      const replaced = overwrite ? await api.programs.read({ file }) : draft;
      return api.programs.save({ file, text, revision: replaced.revision });
    });
    if (revision) Object.assign(draft, { revision, saved: text });
  }

  async function create(file: string): Promise<void> {
    await api.programs.save({ file, text: STARTER });
    await refresh();
  }

  onReturn(refresh);
  useUnsaved(edited);
  return { files, drafts, isEdited, load, save, create };
}
