import { CommanderError } from '@commander-js/extra-typings';
import { UsageError, describeError, hasCode } from '../support/errors';
import { createProgram } from './program';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

try {
  const words = process.argv.slice(2);
  const { operands, unknown } = createProgram().parseOptions(words);
  await createProgram().parseAsync(operands.length || unknown.length ? words : ['open', ...words], { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(process.env.SLIPWAY_DEBUG ? error : `slipway: ${describeError(error)}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

// An open SSH connection would keep the process alive.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit();
