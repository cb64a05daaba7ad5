// A utility process that runs the window's operations, away from Electron's main thread.
import { invoke } from '../api';
import type { Reply, Request } from '../api/bridge';
import { describeError } from '../support/errors';

const [workspace, sshConfig] = process.argv.slice(2);
const calls = new Map<number, AbortController>();
const questions = new Map<number, (answer: string | undefined) => void>();
let lastQuestion = 0;

function reply(message: Reply): void {
  process.parentPort.postMessage(message);
}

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

process.parentPort.on('message', ({ data: request }: { data: Request }) => {
  if (request.type === 'call') void call(request);
  else if (request.type === 'abort') calls.get(request.id)?.abort();
  else {
    questions.get(request.questionId)?.(request.answer);
    questions.delete(request.questionId);
  }
});
