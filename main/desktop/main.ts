import { Menu, app, nativeTheme } from 'electron';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { chosenWorkspace, defaultWorkspace } from '../api/workspace/location';
import { listenToPage } from './ipc';
import { createMenu } from './menu';
import { confinePage } from './page';
import { readPreferences } from './preferences';
import { Workbench } from './workbench';

function start(): void {
  const { theme, workspace: last } = readPreferences();
  nativeTheme.themeSource = theme;
  const sshConfig = app.commandLine.getSwitchValue('ssh-config');
  const workbench = new Workbench(sshConfig ? resolve(sshConfig) : undefined);
  listenToPage(workbench);
  const chosen = chosenWorkspace(app.commandLine.getSwitchValue('workspace'));
  workbench.open(chosen ?? (last && existsSync(last) ? last : defaultWorkspace()));
  Menu.setApplicationMenu(createMenu((id) => workbench.runCommand(id)));
}

// Every picture is Canvas 2D or SVG, and probing for a GPU is slow behind VNC or X forwarding.
if (process.platform === 'linux') app.disableHardwareAcceleration();
Menu.setApplicationMenu(null);
confinePage();
app.once('ready', start);
app.on('window-all-closed', () => app.quit());
