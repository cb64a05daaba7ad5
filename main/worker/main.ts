import { describeError } from '../support/errors';
import { workForRun } from './recorded';

const [dir, settings] = process.argv.slice(2);

// Only settings from a script need checking, and the schemas take longer to load than a small solve takes to run.
(settings ? import('./standalone').then(({ workAlone }) => workAlone(dir, settings)) : workForRun(dir)).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`slipway: ${describeError(error)}`);
    process.exit(1);
  },
);
