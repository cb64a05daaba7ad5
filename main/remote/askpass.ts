import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { quote } from 'shlex';
import { type Ask, splitPrompt } from './transport';

const RELAY = `
const [path, prompt] = process.argv.slice(1);
process.exitCode = 1;
require('net').connect(path).end(prompt).on('data', (answer) => {
  process.exitCode = 0;
  process.stdout.write(answer);
});
`;

/**
 * Brings the prompts of the system's ssh to `ask`. Answers go back through a socket in the private folder `dir`, so
 * they are never in a file, on a command line or in the environment.
 */
export async function serveAskpass(dir: string, ask: Ask): Promise<{ env: NodeJS.ProcessEnv; close(): void }> {
  const [socketPath, program] = [join(dir, 'ask'), join(dir, 'askpass')];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let prompt = '';
    const reply = async (): Promise<void> => {
      const { title, detail } = splitPrompt(prompt);
      const confirms = /\(yes\/no/.test(prompt);
      const answer = await ask(
        confirms ? { kind: 'confirm', title: 'Trust this host key?', detail } : { kind: 'secret', title, detail },
      );
      socket.end(answer === undefined ? '' : `${answer}\n`);
    };
    socket.setEncoding('utf8').on('data', (text: string) => (prompt += text));
    socket.on('end', () => void reply().catch(() => socket.end())).on('error', () => socket.destroy());
  });
  await once(server.listen(socketPath), 'listening');
  const command = [process.execPath, '-e', RELAY, socketPath].map(quote).join(' ');
  // A notice such as "touch your security key" expects no answer.
  const script = `#!/bin/sh\n[ "$SSH_ASKPASS_PROMPT" = none ] || ELECTRON_RUN_AS_NODE=1 exec ${command} "$1"\n`;
  await writeFile(program, script, { mode: 0o700 });
  return {
    env: { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force', DISPLAY: process.env.DISPLAY ?? 'none' },
    close: () => server.close(),
  };
}
