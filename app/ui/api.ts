import { toRaw } from 'vue';
import type { Bridge, Desktop } from '../../main/api/bridge';
import type { Api, CallOptions } from '../../main/api/client';
import { twoLevelProxy } from '../../main/support/proxy';
import { Connection } from './connection';

export const bridge = (window as unknown as { slipway: Bridge }).slipway;

/** These compute at length or load native code, so they must neither stall nor crash editing and SSH. */
const ENGINE: string[] = [
  'devices',
  'graph',
  'partitions',
  'simulations',
  'solver',
  'training',
] satisfies (keyof Api)[];
const [workbench, engine] = [new Connection('workbench'), new Connection('engine')];

/** Vue's reactive proxies cannot cross to another process. */
function plain(value: unknown): unknown {
  const raw = toRaw(value);
  if (Array.isArray(raw)) return raw.map(plain);
  if (raw?.constructor !== Object) return raw;
  return Object.fromEntries(Object.entries(raw).map(([key, item]) => [key, plain(item)]));
}

/** The operations of main/api. A failure keeps its class's name in `error.name`. */
export const api: Api = twoLevelProxy((namespace, name, input: unknown, options?: CallOptions) =>
  (ENGINE.includes(namespace) ? engine : workbench).call(namespace, name, plain(input), options),
);

export const desktop = new Proxy({} as Desktop, {
  get: (_, name: keyof Desktop) => (options: unknown) => bridge.desktop(name, plain(options)),
});
