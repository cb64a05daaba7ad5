import { shallowReactive } from 'vue';
import type { Question } from '../../main/api/operation';

export interface Prompt extends Question {
  /** The label of the button that goes ahead. */
  action?: string;
  /** The label of the one that does not, where "Cancel" would mislead. */
  refusal?: string;
  danger?: boolean;
  initial?: string;
}

/** Shown by the shell, one at a time. */
export const openPrompts = shallowReactive<(Prompt & { answer(value: string | undefined): void })[]>([]);

/** The text typed, "yes" for a confirmation, or undefined when the user cancels. */
export function ask(prompt: Prompt): Promise<string | undefined> {
  return new Promise((answer) => openPrompts.push({ ...prompt, answer }));
}

export async function confirm(prompt: Omit<Prompt, 'kind'>): Promise<boolean> {
  return (await ask({ ...prompt, kind: 'confirm' })) !== undefined;
}
