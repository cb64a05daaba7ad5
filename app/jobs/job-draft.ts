import pLimit from 'p-limit';
import { shallowReactive, shallowRef } from 'vue';
import type { Change, JobValues } from '../../main/api/jobs';
import { api } from '../ui/api';
import { orOverwrite } from '../ui/overwrite';

const MAX_UNDO = 200;
/** Typing in the text editor with no longer a pause is undone together. */
const TYPING_PAUSE_MILLISECONDS = 1000;

/** A job file being edited. The form and the text editor share its one history. */
export class JobDraft {
  private readonly current = shallowRef('');
  private readonly saved = shallowRef({ text: '', revision: '' });
  private readonly read = shallowRef<JobValues>();
  private readonly past = shallowReactive<string[]>([]);
  private readonly future = shallowReactive<string[]>([]);
  private lastEdit = { source: '', time: 0 };
  private readonly queue = pLimit(1);

  constructor(
    readonly name: string,
    readonly file: string,
    readonly dir: string,
  ) {}

  get text(): string {
    return this.current.value;
  }

  /** Undefined while the text is not YAML of a job's shape. */
  get values(): JobValues | undefined {
    return this.read.value;
  }

  get isUnsaved(): boolean {
    return this.text !== this.saved.value.text;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Takes up what is on disk, unless that would lose changes. */
  reload(): Promise<void> {
    return this.inTurn(async () => {
      const onDisk = await api.jobs.open({ file: this.file });
      if (this.isUnsaved) return;
      const isFirst = this.saved.value.revision === '';
      this.saved.value = onDisk;
      if (onDisk.text !== this.text) this.record(onDisk.text, '');
      if (isFirst) this.past.length = 0;
    });
  }

  type(text: string): Promise<void> {
    this.record(text, 'editor', TYPING_PAUSE_MILLISECONDS);
    return this.inTurn(() => {});
  }

  /** Changes that follow one another from the same `source`, a field, are undone together. */
  change(changes: Change[], source = ''): Promise<void> {
    return this.inTurn(async () => {
      // While one field is being typed in, each edit starts from the text before the first. So a key that is emptied
      // and filled again keeps its place.
      const base = source && source === this.lastEdit.source ? this.past.at(-1)! : this.text;
      this.record(await api.jobs.edit({ file: this.file, text: base, changes }), source, Infinity);
    });
  }

  undo(): Promise<void> {
    return this.travel(this.past, this.future);
  }

  redo(): Promise<void> {
    return this.travel(this.future, this.past);
  }

  /** The text, once the edits that are on their way have arrived. */
  settled(): Promise<string> {
    return this.queue(() => this.text);
  }

  async save(): Promise<void> {
    const request = { file: this.file, text: await this.settled(), revision: this.saved.value.revision };
    const revision = await orOverwrite((overwrite) => api.jobs.save({ ...request, overwrite }));
    if (revision) this.saved.value = { text: request.text, revision };
    this.lastEdit.source = '';
  }

  /** Goes back to the file on disk, as a step that can be undone. */
  revert(): Promise<void> {
    return this.inTurn(async () => {
      this.saved.value = await api.jobs.open({ file: this.file });
      this.record(this.saved.value.text, '');
    });
  }

  private record(text: string, source: string, pause = 0): void {
    if (text === this.text) return;
    const { source: lastSource, time } = this.lastEdit;
    if (!source || source !== lastSource || Date.now() - time > pause) this.past.push(this.text);
    if (this.past.length > MAX_UNDO) this.past.shift();
    this.future.length = 0;
    this.lastEdit = { source, time: Date.now() };
    this.current.value = text;
  }

  private travel(from: string[], to: string[]): Promise<void> {
    return this.inTurn(() => {
      if (from.length === 0) return;
      to.push(this.text);
      this.current.value = from.pop()!;
      this.lastEdit.source = '';
    });
  }

  /** Each step works on the text that the one before it left. */
  private inTurn(step: () => void | Promise<void>): Promise<void> {
    return this.queue(async () => {
      await step();
      this.read.value = await api.jobs.values({ text: this.text });
    });
  }
}
