import { pathToFileURL } from 'node:url';
import { locate } from '../../support/locations';
import { defineCommand } from '../command';

export default defineCommand('worker', 'Be one rank of a built-in workload, as job scripts ask', (command) =>
  command
    .argument('<dir>', 'the folder for results/ and checkpoints/')
    .argument('<settings>', "the workload's keys, as JSON")
    .action(async (dir, settings) => {
      // The launcher has given this very process its MPI connection, so the worker cannot be a child.
      process.argv = [process.execPath, locate('worker'), dir, settings];
      await import(/* @vite-ignore */ pathToFileURL(locate('worker')).href);
      // The worker ends the process.
      await new Promise(() => {});
    }),
);
