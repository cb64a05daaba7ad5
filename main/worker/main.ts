import { describeError } from '../support/errors';
import { workForRun } from './recorded';
import { workAlone } from './standalone';

const [dir, settings] = process.argv.slice(2);

(settings ? workAlone(dir, settings) : workForRun(dir)).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`slipway: ${describeError(error)}`);
    process.exit(1);
  },
);
