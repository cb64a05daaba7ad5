import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('open', 'Open the window', (command) =>
  command.action(async () => {
    const { openWindow } = await import('../open-window');
    await openWindow(session(command).options);
  }),
);
