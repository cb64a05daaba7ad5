import { ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron';
import type { Desktop } from '../api/bridge';
import { desktopActions } from './actions';
import { CHANNELS } from './channels';
import { PAGE_URL } from './page';
import type { Workbench } from './workbench';

/** Answers the workbench's own page, and no other sender. */
export function listenToPage(workbench: Workbench): void {
  const trusted = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame === workbench.window.webContents.mainFrame && senderFrame?.url === PAGE_URL;

  ipcMain.on(CHANNELS.connect, (event, role: unknown) => {
    const [port] = event.ports;
    if (trusted(event) && port && (role === 'workbench' || role === 'engine')) workbench.connect(role, port);
  });

  const actions = desktopActions(workbench);
  ipcMain.handle(CHANNELS.desktop, (event, name: keyof Desktop, options: unknown) => {
    if (!trusted(event) || !Object.hasOwn(actions, name)) throw new Error('Refused.');
    return actions[name](options);
  });
}
