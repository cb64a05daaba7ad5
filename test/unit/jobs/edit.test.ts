import { expect, test } from 'vitest';
import { editJob, valuesOf } from '../../../main/jobs/edit';
import { parseJob } from '../../../main/jobs/parse';

const TEXT = `# About the job
account: 'a1'
groups:
  # The first group
  - executable: ./a # built by make
    ranks: 4 # as many as there are basins
    arguments:
      - --fast # not for production
      - x
    environment:
      A: b # why
`;
const edit = (text: string, key: string, value?: unknown) =>
  editJob(text, 'a.yaml', [{ path: ['groups', 0, key], value }]);

test('an edit changes only its value, under the name that the file uses', () => {
  expect(edit(TEXT, 'processes', 8)).toBe(TEXT.replace('ranks: 4', 'ranks: 8'));
  expect(edit(TEXT, 'arguments', ['--fast', 'y z'])).toBe(TEXT.replace('- x', '- y z'));
  expect(edit(TEXT, 'environment', { A: 'c', D: 'e' })).toBe(`${TEXT.replace('A: b', 'A: c')}      D: e\n`);
  expect(valuesOf(TEXT)!.groups[0].processes).toBe(4);
});

test('a cleared key keeps its comment, and can be set again', () => {
  const cleared = edit(TEXT, 'executable');
  expect(cleared).toContain('executable: # built by make');
  expect(parseJob(cleared, 'a').groups[0].executable).toBeUndefined();
  expect(edit(cleared, 'executable', './a')).toBe(TEXT);
});

test('line ends, JSON and text that looks like numbers survive', () => {
  const crlf = TEXT.replaceAll('\n', '\r\n');
  expect(edit(crlf, 'processes', 8)).toBe(crlf.replace('ranks: 4', 'ranks: 8'));
  const json = editJob('{"groups": [{}]}', 'a.json', [{ path: ['groups', 0, 'nodes'], value: '1/3' }]);
  expect(JSON.parse(json)).toEqual({ groups: [{ nodes: '1/3' }] });
  expect(parseJob(edit('- arguments: [007, 1.10]', 'processes', 2), 'a').groups[0].arguments).toEqual(['007', '1.10']);
});

test('an empty file can be filled, and a broken one is left alone', () => {
  expect(valuesOf(editJob('', 'a.yaml', [{ path: ['groups'], value: [{ processes: 2 }] }]))!.groups).toHaveLength(1);
  expect(() => edit('groups: [', 'processes', 2)).toThrow('not valid YAML');
});
