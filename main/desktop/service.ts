// A utility process that runs the window's operations, away from Electron's main thread.
import type { MessagePortMain } from 'electron';
import { z } from 'zod';
import { invoke } from '../api';
import type { Reply, Request } from '../api/bridge';
import { describeError } from '../support/errors';

const requestSchema: z.ZodType<Request> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.int(), namespace: z.string(), name: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('abort'), id: z.int() }),
  z.object({ type: z.literal('answer'), id: z.int(), questionId: z.int(), answer: z.string().or(z.undefined()) }),
]);

const [workspace, sshConfig] = process.argv.slice(2);

function serve(port: MessagePortMain): void {
  const calls = new Map<number, AbortController>();
  const questions = new Map<number, (answer: string | undefined) => void>();
  let lastQuestion = 0;
  const reply = (message: Reply): void => port.postMessage(message);

  async function call({ id, namespace, name, input }: Request & { type: 'call' }): Promise<void> {
    const controller = new AbortController();
    calls.set(id, controller);
    try {
      const value = await invoke(namespace, name, input, {
        workspace,
        sshConfig: sshConfig || undefined,
        signal: controller.signal,
        emit: (event) => reply({ type: 'event', id, event }),
        ask: (question) =>
          new Promise((answer) => {
            questions.set(++lastQuestion, answer);
            reply({ type: 'question', id, questionId: lastQuestion, question });
          }),
      });
      reply({ type: 'result', id, value });
    } catch (error) {
      reply({ type: 'error', id, name: error instanceof Error ? error.name : 'Error', message: describeError(error) });
    } finally {
      calls.delete(id);
    }
  }

  port.on('message', ({ data }) => {
    const request = requestSchema.safeParse(data).data;
    if (request?.type === 'call') void call(request);
    if (request?.type === 'abort') calls.get(request.id)?.abort();
    if (request?.type === 'answer') {
      questions.get(request.questionId)?.(request.answer);
      questions.delete(request.questionId);
    }
  });
  port.start();
}

process.parentPort.on('message', ({ ports: [port] }) => serve(port));
