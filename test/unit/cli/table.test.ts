import { expect, test } from 'vitest';
import { table } from '../../../main/cli/table';

test("a cell, such as the name of someone's job, stays on its line and cannot steer the terminal", () => {
  expect(table(['Name', 'Nodes'], [['\x1b[2Ja\nb', 7]])).toBe('Name     Nodes\n?[2Ja b      7');
});
