import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { RunUpdate } from '../../api/runs';
import { readText } from '../../support/files';
import { defineCommand } from '../command';
import { session } from '../session';

const STREAMS = ['stdout', 'stderr'] as const;

function print({ output }: RunUpdate): void {
  for (const name of STREAMS) if (output[name]) process[name].write(output[name]);
}

export default defineCommand('logs', "Print a run's standard output and standard error", (command) =>
  command
    .argument('<id>', 'a run, as "slipway runs" lists it')
    .option('-f, --follow', 'go on until the run ends')
    .action(async (id, { follow }) => {
      const { api, report, options } = session(command);
      let run = await api.runs.get({ id, refresh: true });
      if (run.notice) console.error(run.notice);
      if (follow) {
        run = await api.runs.follow({ id, events: false, output: options.json ? 'none' : 'all' }, { onEvent: print });
        if (!options.json) return;
      }
      const texts = { stdout: '', stderr: '' };
      for (const name of STREAMS) {
        const path = join(run.dir, `${name}.log`);
        if (!existsSync(path)) continue;
        if (options.json) texts[name] = await readText(path);
        else await pipeline(createReadStream(path), process[name], { end: false });
      }
      report({ id, dir: run.dir, state: run.state, ...texts }, () => '');
    }),
);
