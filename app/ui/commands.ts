import { onActivated, onDeactivated, onScopeDispose, shallowReactive } from 'vue';

export interface Command {
  /** The File menu runs the visible screen's "new" and "save". */
  id: string;
  title: string;
  /** Such as "Ctrl+S" or "Ctrl+Enter". Ctrl is ⌘ on macOS. */
  keys?: string;
  enabled?: () => boolean;
  run(): unknown;
}

const commands = shallowReactive(new Set<Command>());

export function availableCommands(): Command[] {
  return [...commands].filter((command) => command.enabled?.() ?? true);
}

/** Offers commands in the palette and under their keys, while the calling component is on screen. */
export function useCommands(...list: Command[]): void {
  const add = (): void => list.forEach((command) => commands.add(command));
  const remove = (): void => list.forEach((command) => commands.delete(command));
  add();
  onActivated(add);
  onDeactivated(remove);
  onScopeDispose(remove);
}

export function commandForKeys(event: KeyboardEvent): Command | undefined {
  const modifiers = [(event.ctrlKey || event.metaKey) && 'ctrl', event.altKey && 'alt', event.shiftKey && 'shift'];
  const pressed = [...modifiers.filter(Boolean), event.key.toLowerCase()].join('+');
  return availableCommands().findLast(({ keys }) => keys?.toLowerCase() === pressed);
}

export function runCommand(id: string): unknown {
  return availableCommands()
    .findLast((command) => command.id === id)
    ?.run();
}
