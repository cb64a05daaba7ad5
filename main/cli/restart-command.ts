import { type CommandDefinition, defineCommand } from './command';
import { conclude, withTransfers } from './run-display';
import { DETACH, NO_CHECK } from './run-options';
import { session } from './session';

/** A command that starts from an earlier run. */
export function restartCommand(name: 'resume' | 'again', summary: string): CommandDefinition {
  return defineCommand(name, summary, (command) =>
    command
      .argument('<id>', 'a run, as "slipway runs" lists it')
      .option(...DETACH)
      .option(...NO_CHECK)
      .action(async (id, { detach, check }) => {
        const current = session(command);
        await conclude(current, await withTransfers((call) => current.api.runs[name]({ id, check }, call)), detach);
      }),
  );
}
