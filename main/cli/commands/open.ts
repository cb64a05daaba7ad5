import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('open', 'Open the window', (command) =>
  command
    .argument('[switches...]', "Chromium's own, after --, such as --force-device-scale-factor=2")
    .action(async (switches) => {
      const { openWindow } = await import('../open-window');
      await openWindow(session(command).options, switches);
    }),
);
