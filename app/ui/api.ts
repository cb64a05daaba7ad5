import { toRaw } from 'vue';
import type { Bridge, Desktop, Reply } from '../../main/api/bridge';
import type { Api, CallOptions } from '../../main/api/client';
import { twoLevelProxy } from '../../main/support/proxy';
import { ask } from './dialogs';

export const bridge = (window as unknown as { slipway: Bridge }).slipway;

const listeners = new Map<number, (reply: Reply) => void>();
let lastId = 0;

/** Vue's reactive proxies cannot cross to another process. */
function plain(value: unknown): unknown {
  const raw = toRaw(value);
  if (Array.isArray(raw)) return raw.map(plain);
  if (raw?.constructor !== Object) return raw;
  return Object.fromEntries(Object.entries(raw).map(([key, item]) => [key, plain(item)]));
}

function call(
  namespace: string,
  name: string,
  input: unknown,
  { signal, onEvent }: CallOptions = {},
): Promise<unknown> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const finish = (): void => {
      listeners.delete(id);
      signal?.removeEventListener('abort', abort);
    };
    const abort = (): void => {
      finish();
      bridge.send({ type: 'abort', id });
      reject(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    listeners.set(id, (reply) => {
      if (reply.type === 'event') return onEvent?.(reply.event);
      finish();
      if (reply.type === 'result') resolve(reply.value);
      if (reply.type === 'error') reject(Object.assign(new Error(reply.message), { name: reply.name }));
    });
    bridge.send({ type: 'call', id, namespace, name, input: plain(input) });
  });
}

bridge.onReply(async (reply) => {
  if (reply.type !== 'question') return listeners.get(reply.id)?.(reply);
  bridge.send({ type: 'answer', id: reply.id, questionId: reply.questionId, answer: await ask(reply.question) });
});

/** The operations of main/api. A failure keeps its class's name in `error.name`. */
export const api: Api = twoLevelProxy(call);

export const desktop = new Proxy({} as Desktop, {
  get: (_, name: keyof Desktop) => (options: unknown) => bridge.desktop(name, plain(options)),
});
