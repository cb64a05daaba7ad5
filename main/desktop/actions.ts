import { Notification, app, clipboard, dialog, nativeTheme, shell, type OpenDialogOptions } from 'electron';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Desktop } from '../api/bridge';
import { writeAtomic } from '../support/files';
import { savePreferences, themeSchema } from './preferences';
import type { Workbench } from './workbench';

type Actions = { [Name in keyof Desktop]: (options: unknown) => ReturnType<Desktop[Name]> };

function action<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: (options: z.output<z.ZodObject<Shape>>) => Result | Promise<Result>,
): (options: unknown) => Promise<Result> {
  return async (options) => run(z.object(shape).parse(options));
}

export function desktopActions(workbench: Workbench): Actions {
  const { window } = workbench;
  const choose = async (options: OpenDialogOptions): Promise<string | undefined> =>
    (await dialog.showOpenDialog(window, { defaultPath: workbench.workspace, ...options })).filePaths[0];
  const chooseFolder = ({ title }: { title: string }): Promise<string | undefined> =>
    choose({ title, properties: ['openDirectory', 'createDirectory'] });

  return {
    chooseFolder: action({ title: z.string() }, chooseFolder),
    chooseFile: action({ title: z.string(), extensions: z.array(z.string()).optional() }, ({ title, extensions }) => {
      const filters = extensions && [
        { name: extensions.join(', '), extensions },
        { name: 'All files', extensions: ['*'] },
      ];
      return choose({ title, filters, properties: ['openFile'] });
    }),
    saveAs: action({ name: z.string(), content: z.string().or(z.instanceof(Uint8Array)) }, async (file) => {
      const { filePath } = await dialog.showSaveDialog(window, {
        defaultPath: join(app.getPath('downloads'), basename(file.name)),
        properties: ['showOverwriteConfirmation', 'createDirectory'],
      });
      if (filePath) await writeAtomic(filePath, file.content);
      return filePath || undefined;
    }),
    reveal: action({ path: z.string() }, ({ path }) => shell.showItemInFolder(path)),
    copyText: action({ text: z.string() }, ({ text }) => clipboard.writeText(text)),
    notify: action({ title: z.string(), body: z.string() }, (message) => {
      if (!window.isFocused()) new Notification(message).on('click', () => window.show()).show();
    }),
    setUnsaved: action({ names: z.array(z.string()) }, ({ names }) => void (workbench.unsaved = names)),
    setTheme: action({ theme: themeSchema }, ({ theme }) => {
      nativeTheme.themeSource = theme;
      savePreferences({ theme });
    }),
    openWorkspace: action({}, async () => {
      const workspace = await chooseFolder({ title: 'Open a workspace' });
      if (!workspace || !workbench.mayDiscardChanges()) return;
      savePreferences({ workspace });
      workbench.open(workspace);
    }),
  };
}
