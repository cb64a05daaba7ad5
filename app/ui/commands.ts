import {
  type ComponentInternalInstance,
  getCurrentInstance,
  onActivated,
  onDeactivated,
  onScopeDispose,
  shallowReactive,
} from 'vue';

export interface Command {
  /** The File menu runs the visible screen's "new" and "save". */
  id: string;
  title: string;
  /** Such as "Ctrl+S" or "Ctrl+Enter". Ctrl is ⌘ on macOS. */
  keys?: string;
  enabled?: () => boolean;
  run(): unknown;
}

/** A function gives commands whose titles or number change. */
type Offer = Command | (() => Command[]);

const commands = shallowReactive(new Set<Offer>());

export function availableCommands(): Command[] {
  return [...commands]
    .flatMap((offer) => (typeof offer === 'function' ? offer() : offer))
    .filter((command) => command.enabled?.() ?? true);
}

/** A screen that is out of sight still mounts components, as when a run's results arrive. */
function isOutOfSight(component: ComponentInternalInstance | null): boolean {
  return component !== null && (component.isDeactivated || isOutOfSight(component.parent));
}

/** Offers commands in the palette and under their keys, while the calling component is on screen. */
export function useCommands(...list: Offer[]): void {
  const add = (): void => list.forEach((command) => commands.add(command));
  const remove = (): void => list.forEach((command) => commands.delete(command));
  if (!isOutOfSight(getCurrentInstance())) add();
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
