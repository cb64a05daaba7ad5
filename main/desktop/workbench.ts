import { BrowserWindow, type MessagePortMain, app, dialog, nativeTheme } from 'electron';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Role } from '../api/bridge';
import { locate } from '../support/locations';
import { CHANNELS } from './channels';
import { PAGE_URL } from './page';
import { readPreferences, savePreferences } from './preferences';
import { Services } from './services';

/** The window, and the workspace that is open in it. */
export class Workbench {
  readonly window: BrowserWindow;
  workspace = '';
  unsaved: string[] = [];
  private services: Services | undefined;

  constructor(private readonly sshConfig: string | undefined) {
    this.window = new BrowserWindow({
      ...readPreferences().size,
      minWidth: 900,
      minHeight: 560,
      icon: locate('resources', 'icon.png'),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#16191d' : '#ffffff',
      webPreferences: {
        preload: join(import.meta.dirname, '..', 'preload', 'preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        spellcheck: false,
        devTools: !app.isPackaged,
      },
    });
    this.window.on('page-title-updated', (event) => event.preventDefault());
    this.window.webContents.on('render-process-gone', (_, { reason }) => this.recover(reason));
    this.window.on('close', (event) => {
      if (!this.mayDiscardChanges()) return event.preventDefault();
      const { width, height } = this.window.getNormalBounds();
      savePreferences({ size: { width, height } });
      this.services?.stop();
    });
  }

  open(workspace: string): void {
    this.workspace = workspace;
    this.unsaved = [];
    this.services?.stop();
    this.services = new Services(workspace, this.sshConfig);
    this.window.setTitle(`${workspace.replace(homedir(), '~')} – Slipway`);
    void this.window.loadURL(PAGE_URL);
  }

  connect(role: Role, port: MessagePortMain): void {
    this.services?.connect(role, port);
  }

  runCommand(id: string): void {
    this.window.webContents.send(CHANNELS.command, id);
  }

  mayDiscardChanges(): boolean {
    if (this.unsaved.length === 0) return true;
    const choice = dialog.showMessageBoxSync(this.window, {
      type: 'warning',
      message: 'Discard unsaved changes?',
      detail: this.unsaved.join('\n'),
      buttons: ['Keep Editing', 'Discard'],
      cancelId: 0,
    });
    return choice === 1;
  }

  private recover(reason: string): void {
    if (reason === 'clean-exit') return;
    const lost = this.unsaved.length > 0 ? ` Unsaved changes were lost in:\n${this.unsaved.join('\n')}` : '';
    this.unsaved = [];
    const choice = dialog.showMessageBoxSync(this.window, {
      type: 'error',
      message: `The window stopped (${reason}).`,
      detail: `Runs are not affected.${lost}`,
      buttons: ['Reopen', 'Quit'],
      cancelId: 1,
    });
    // The page's process is still being taken down during this event.
    setImmediate(() => (choice === 0 ? this.open(this.workspace) : this.window.close()));
  }
}
