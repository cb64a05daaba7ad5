import { ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron';
import { z } from 'zod';
import type { Desktop, Request } from '../api/bridge';
import { desktopActions } from './actions';
import { CHANNELS } from './channels';
import { PAGE_URL } from './page';
import type { Workbench } from './workbench';

const id = z.int();

const requestSchema: z.ZodType<Request> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id, namespace: z.string(), name: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('abort'), id }),
  z.object({ type: z.literal('answer'), id, questionId: id, answer: z.string().or(z.undefined()) }),
]);

/** Answers the workbench's own page, and no other sender. */
export function listenToPage(workbench: Workbench): void {
  const trusted = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame === workbench.window.webContents.mainFrame && senderFrame?.url === PAGE_URL;

  ipcMain.on(CHANNELS.request, (event, message: unknown) => {
    const request = requestSchema.safeParse(message);
    if (trusted(event) && request.success) workbench.send(request.data);
  });

  const actions = desktopActions(workbench);
  ipcMain.handle(CHANNELS.desktop, (event, name: keyof Desktop, options: unknown) => {
    if (!trusted(event) || !Object.hasOwn(actions, name)) throw new Error('Refused.');
    return actions[name](options);
  });
}
