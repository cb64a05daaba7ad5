import { confirm } from './dialogs';

/** Tries to write, and asks before trying again over a file that has other content. */
export async function orOverwrite<T>(write: (overwrite: boolean) => Promise<T>): Promise<T | undefined> {
  return write(false).catch(async (failure: Error) => {
    if (failure.name !== 'ChangedOnDiskError') throw failure;
    const question = { title: 'Overwrite the file?', detail: failure.message, action: 'Overwrite', danger: true };
    return (await confirm(question)) ? write(true) : undefined;
  });
}
