import { Menu, type MenuItemConstructorOptions as Item } from 'electron';

const SCREENS = ['Clusters', 'Jobs', 'Runs', 'Partitions', 'Barriers'];

/** The page handles the shortcuts itself, so that they work wherever the menu bar is; here they are only shown. */
export function createMenu(runCommand: (id: string) => void): Menu {
  const command = (label: string, id: string, accelerator?: string): Item => ({
    label,
    accelerator,
    registerAccelerator: false,
    click: () => runCommand(id),
  });
  const separator: Item = { type: 'separator' };
  return Menu.buildFromTemplate([
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' } satisfies Item] : []),
    {
      label: '&File',
      submenu: [
        command('New…', 'new', 'CmdOrCtrl+N'),
        command('Save', 'save', 'CmdOrCtrl+S'),
        separator,
        command('Open Workspace…', 'workspace.open', 'CmdOrCtrl+O'),
        command('Add Examples to Workspace', 'workspace.examples'),
        command('Show Workspace Folder', 'workspace.reveal'),
        separator,
        { role: 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        command('Command Palette…', 'palette', 'CmdOrCtrl+Shift+P'),
        separator,
        ...SCREENS.map((name, i) => command(name, `screen.${name.toLowerCase()}`, `CmdOrCtrl+${i + 1}`)),
        separator,
        {
          label: 'Theme',
          submenu: ['System', 'Light', 'Dark'].map((name) => command(name, `theme.${name.toLowerCase()}`)),
        },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        { role: 'togglefullscreen' },
      ],
    },
    { label: '&Help', submenu: [command('Devices and Tools…', 'doctor'), { role: 'about' }] },
  ]);
}
