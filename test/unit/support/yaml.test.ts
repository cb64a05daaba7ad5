import { expect, test } from 'vitest';
import { z } from 'zod';
import { loadYaml } from '../../../main/support/yaml';

const schema = z.strictObject({ groups: z.array(z.strictObject({ processes: z.int().min(1) })) });
const load = (text) => () => loadYaml('job.yaml', text, schema);

test.for([
  ['groups:\n  - processes: 1\n    processes: 2\n', 'job.yaml:3: The key "processes" is given twice'],
  [
    'groups:\n  - processes: 1\n    proceses: 2\n',
    /job.yaml:3: Unknown key groups\[0\].proceses. Did you mean "processes"/,
  ],
  ['groups:\r\n\r\n  - processes: 0\r\n', 'job.yaml:3: groups[0].processes is 0'],
  ['groups:\n  - {}\n', 'job.yaml:2: groups[0].processes is missing'],
  ['groups:\n  - processes:\u00A01\n', /job.yaml:2: .*no-break space/],
  ['a:\u00A01\ngroups: []\n', /job.yaml:1: .*no-break space/],
  [Buffer.from('\uFEFFgroups: []', 'utf16le').toString(), 'job.yaml:1: The file is UTF-16'],
  ['', 'job.yaml:1: The file is empty'],
])('%j is refused on the right line', ([text, message]) => expect(load(text)).toThrow(message));
