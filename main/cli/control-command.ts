import { type CommandDefinition, defineCommand } from './command';
import { describeRun } from './run-display';
import { session } from './session';

/** A command that acts on one run, and reports its new state. */
export function controlCommand(name: 'cancel' | 'hold' | 'release', summary: string): CommandDefinition {
  return defineCommand(name, summary, (command) =>
    command.argument('<id>', 'a run, as "slipway runs" lists it').action(async (id) => {
      const { api, report } = session(command);
      const run = await api.runs[name]({ id });
      report(run, () => describeRun(run));
    }),
  );
}
