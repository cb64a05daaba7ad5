// Times the workbench's actions through both fronts, at the usual size and at ten times that.
// Arguments: names of PARTS, and 1x or 10x. "memory MINUTES" instead follows a busy run, and reports resident memory.
import { Bench, row } from './workbench/bench';
import { check, edit } from './workbench/clusters';
import { partition, plan, read } from './workbench/compute';
import { place, script } from './workbench/jobs';
import { help, launch } from './workbench/launch';
import { log, memory, queue } from './workbench/runs';

const PARTS = { launch, help, script, check, edit, place, read, partition, plan, queue, log };
const SCALES = { '1x': 1, '10x': 10 };

const words = process.argv.slice(2);

function chosen<T>(all: Record<string, T>) {
  const named = words.filter((word) => word in all).map((word) => all[word]);
  return named.length > 0 ? named : Object.values(all);
}

async function measure(part: (bench: Bench, size: number) => Promise<void>, size: number) {
  const bench = new Bench();
  await part(bench, size).finally(() => bench.remove());
}

const known = Object.keys({ ...PARTS, ...SCALES });
if (words[0] !== 'memory' && !words.every((word) => known.includes(word))) {
  throw new Error(`Choose among ${known.join(', ')}; or give "memory MINUTES".`);
}
if (!process.env.DISPLAY) console.error('The window is timed only with a display, such as xvfb-run gives.');
row('Action', 'Size', 'Budget', 'Command line', 'Window');
row('---', '---', '---', '---', '---');
if (words[0] === 'memory') await measure(memory, Number(words[1] ?? 60));
else for (const part of chosen(PARTS)) for (const scale of chosen(SCALES)) await measure(part, scale);
