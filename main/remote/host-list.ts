import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { convertPathToPattern, glob } from 'tinyglobby';
import { readText } from '../support/files';

/** To ssh, parentheses and braces are plain characters. */
function patternOf(path: string): string {
  const escaped = path.replaceAll(sep, '/').replace(/[(){}]/g, '\\$&');
  return escaped.replace(/^~(?=\/)/, () => convertPathToPattern(homedir()));
}

/** The names that Host lines define, patterns left out, following Include. */
export async function listHostAliases(sshConfig?: string): Promise<string[]> {
  const sshDir = join(homedir(), '.ssh');
  const aliases = new Set<string>();
  const seen = new Set<string>();

  async function visit(file: string): Promise<void> {
    if (seen.has(file)) return;
    seen.add(file);
    for (const [, keyword, rest] of (await readText(file)).matchAll(/^[ \t]*(host|include)[ \t=]+([^#\r\n]*)/gim)) {
      for (const [, quoted, bare] of rest.matchAll(/"([^"]+)"|([^\s"]+)/g)) {
        const word = quoted ?? bare;
        if (keyword.toLowerCase() === 'include') {
          const matches = await glob(patternOf(word), { cwd: sshDir, absolute: true, expandDirectories: false });
          for (const match of matches.sort()) await visit(match);
        } else if (!/[*?!]/.test(word)) {
          aliases.add(word);
        }
      }
    }
  }

  const first = sshConfig ?? join(sshDir, 'config');
  if (sshConfig !== undefined || existsSync(first)) await visit(first);
  return [...aliases];
}
