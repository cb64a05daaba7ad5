import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { invoke } from '../api';
import type { Api, CallOptions } from '../api/client';
import { chosenWorkspace, defaultWorkspace } from '../api/workspace/location';
import { twoLevelProxy } from '../support/proxy';
import type { CommonOptions } from './command';
import { askOnTerminal } from './prompt';

export interface Session {
  api: Api;
  workspace: string;
  options: CommonOptions;
  /** Prints `value` under --json, and otherwise the text for people. Call it once. */
  report(value: unknown, forPeople: () => string): void;
}

function typedArraysAsLists(_: string, value: unknown): unknown {
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

/** What a command's action works with. Pass the command that the action received. */
export function session(command: { optsWithGlobals(): object }): Session {
  const options: CommonOptions = command.optsWithGlobals();
  const workspace = chosenWorkspace(options.workspace) ?? defaultWorkspace();
  if (options.workspace) mkdirSync(workspace, { recursive: true });
  const api: Api = twoLevelProxy((namespace, name, input: unknown, call: CallOptions | undefined) =>
    invoke(namespace, name, input, {
      workspace,
      sshConfig: options.sshConfig && resolve(options.sshConfig),
      signal: call?.signal ?? new AbortController().signal,
      emit: (event) => call?.onEvent?.(event),
      ask: askOnTerminal,
    }),
  );
  const report: Session['report'] = (value, forPeople) => {
    const text = options.json ? JSON.stringify(value, typedArraysAsLists) : forPeople();
    if (text) process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  };
  return { api, workspace, options, report };
}
