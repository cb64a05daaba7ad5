import type { Reply, Request, Role } from '../../main/api/bridge';
import type { CallOptions } from '../../main/api/client';
import { ask } from './dialogs';

/** Calls to one of the processes that run operations. Large results come straight from it, and are copied once. */
export class Connection {
  private port: MessagePort | undefined;
  private readonly listeners = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  constructor(private readonly role: Role) {}

  call(namespace: string, name: string, input: unknown, { signal, onEvent }: CallOptions = {}): Promise<unknown> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const port = (this.port ??= this.open());
      const finish = (): void => {
        this.listeners.delete(id);
        signal?.removeEventListener('abort', abort);
      };
      const abort = (): void => {
        finish();
        port.postMessage({ type: 'abort', id } satisfies Request);
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', abort);
      this.listeners.set(id, (reply) => {
        if (reply.type === 'event') return onEvent?.(reply.event);
        finish();
        if (reply.type === 'result') resolve(reply.value);
        if (reply.type === 'error') reject(Object.assign(new Error(reply.message), { name: reply.name }));
      });
      port.postMessage({ type: 'call', id, namespace, name, input } satisfies Request);
    });
  }

  private open(): MessagePort {
    const { port1: port, port2 } = new MessageChannel();
    window.postMessage(this.role, '/', [port2]);
    port.onmessage = async ({ data: reply }: MessageEvent<Reply>) => {
      if (reply.type !== 'question') return this.listeners.get(reply.id)?.(reply);
      const { id, questionId, question } = reply;
      port.postMessage({ type: 'answer', id, questionId, answer: await ask(question) } satisfies Request);
    };
    port.addEventListener('close', () => {
      this.port = undefined;
      const message = `Slipway's ${this.role} process stopped. Runs are not affected; try again.`;
      for (const [id, listener] of [...this.listeners]) listener({ type: 'error', id, name: 'Error', message });
    });
    return port;
  }
}
