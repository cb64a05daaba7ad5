import { app } from 'electron';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

export const themeSchema = z.enum(['system', 'light', 'dark']);

const schema = z.object({
  theme: themeSchema.default('system'),
  workspace: z.string().optional(),
  size: z.object({ width: z.int(), height: z.int() }).default({ width: 1440, height: 900 }),
});

type Preferences = z.output<typeof schema>;

const file = (): string => join(app.getPath('userData'), 'preferences.json');

export function readPreferences(): Preferences {
  try {
    return schema.parse(JSON.parse(readFileSync(file(), 'utf8')));
  } catch {
    return schema.parse({});
  }
}

export function savePreferences(changes: Partial<Preferences>): void {
  try {
    writeFileAtomic.sync(file(), JSON.stringify({ ...readPreferences(), ...changes }));
  } catch (error) {
    // A full disk must not keep the window from closing.
    console.error(error);
  }
}
