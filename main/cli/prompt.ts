import type { Question } from '../api/operation';

/** Asks on standard error, so that standard output stays the command's result. */
export async function askOnTerminal({ kind, title, detail }: Question): Promise<string | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  if (detail) process.stderr.write(`${detail}\n`);
  const { default: prompt } = await (kind === 'secret' ? import('@inquirer/password') : import('@inquirer/input'));
  const message = kind === 'confirm' ? `${title} (yes/no)` : title;
  // The prompt rejects on Ctrl-C, which declines.
  const answer = await prompt({ message }, { output: process.stderr }).catch(() => undefined);
  if (kind !== 'confirm') return answer;
  return /^y(es)?$/i.test(answer?.trim() ?? '') ? 'yes' : undefined;
}
