import type { Readable, Writable } from 'node:stream';
import { UserError } from '../support/errors';

/** Something only the user can answer, such as a passphrase or whether to trust a host key. */
export interface Question {
  kind: 'confirm' | 'text' | 'secret';
  title: string;
  detail?: string;
}

/** Resolves to the answer, or to undefined when the user declines or nobody is there. */
export type Ask = (question: Question) => Promise<string | undefined>;

export interface Channel {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The command's exit status. Rejects with a `DroppedError` when the connection went first. */
  status: Promise<number>;
  close(): void;
}

/** One logged-in connection, through ssh2 or through the system's ssh. */
export interface Transport {
  readonly alive: boolean;
  open(command: string): Promise<Channel>;
  close(): void;
}

/** The host could not be reached. Trying again later may work, and asks nothing of the user. */
export class ConnectionError extends UserError {
  override name = 'ConnectionError';
}

/** The host was reached, and then the connection was cut. */
export class DroppedError extends ConnectionError {
  override name = 'DroppedError';
}

/** The host, or the user, said no. Only the user can start another try. */
export class LoginError extends UserError {
  override name = 'LoginError';
}

export function unanswered(alias: string, title: string): LoginError {
  return new LoginError(
    `${alias} asks for "${title}" and got no answer. Log in from a terminal or the window, or use a key.`,
  );
}

/** A prompt's last line is the question. What comes before it, such as a menu of second factors, explains it. */
export function splitPrompt(prompt: string): { title: string; detail: string } {
  const lines = prompt.trim().split(/\r?\n/);
  return { title: lines[lines.length - 1], detail: lines.slice(0, -1).join('\n') };
}
