import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { UserError } from '../support/errors';
import { connect } from './connect';
import { type Outcome, SHELL_COMMAND, type Streams, converse } from './session';
import { type Ask, ConnectionError, DroppedError, type Transport } from './transport';

/** sshd allows 10 sessions, and may still count those just closed when the next ones open. A master takes one more. */
const MAX_CHANNELS = 4;
/** How long one step keeps trying to get its connection back. */
const PATIENCE_MS = 120_000;

export interface Caller {
  sshConfig?: string;
  signal: AbortSignal;
  ask: Ask;
}

interface Link {
  slots: ReturnType<typeof pLimit>;
  transport?: Transport;
  connecting?: Promise<Transport>;
  memory: Map<string, { value: Promise<unknown>; until: number }>;
}

const links = new Map<string, Link>();

/** Ends every connection of this process. Runs on the hosts go on. */
export function disconnectAll(): void {
  for (const link of links.values()) link.transport?.close();
}

/** One caller's handle on a host. All handles of a process share one connection, so the user logs in once. */
export class Host {
  /** The same for all handles on one host. */
  readonly key: string;
  private readonly link: Link;
  private reached = false;

  constructor(
    readonly name: string,
    readonly caller: Caller,
  ) {
    this.key = JSON.stringify([name, caller.sshConfig]);
    this.link = links.get(this.key) ?? { slots: pLimit(MAX_CHANNELS), memory: new Map() };
    links.set(this.key, this.link);
  }

  get connected(): boolean {
    return this.link.transport?.alive ?? false;
  }

  private async transport(): Promise<Transport> {
    const { link, caller } = this;
    if (link.transport?.alive) return link.transport;
    link.connecting ??= connect(this.name, (question) => caller.ask(question), caller.sshConfig).finally(() => {
      link.connecting = undefined;
    });
    return (link.transport = await link.connecting);
  }

  /** One try at a bash script, whatever its exit status. */
  async attempt(script: string, streams: Omit<Streams, 'signal'> = {}): Promise<Outcome> {
    const { signal } = this.caller;
    const transport = await this.transport();
    this.reached = true;
    return this.link.slots(async () => {
      signal.throwIfAborted();
      return converse(await transport.open(SHELL_COMMAND), script, { ...streams, signal });
    });
  }

  /** The standard output of an outcome; a failure becomes "Could not DOING on HOST: …". */
  expect({ status, stdout, stderr }: Outcome, doing: string): string {
    if (status === 0) return stdout;
    const cause = stderr.trim().slice(-2000) || `exit status ${status}`;
    throw new UserError(`Could not ${doing} on ${this.name}: ${cause}`);
  }

  /** Repeats `step`, which must be safe to repeat, across lost connections. A host never reached fails at once. */
  async persist<T>(step: () => Promise<T>): Promise<T> {
    let lastContact = Date.now();
    for (let pause = 100; ; pause = Math.min(2 * pause, 10_000)) {
      const began = Date.now();
      try {
        return await step();
      } catch (error) {
        const dropped = error instanceof DroppedError;
        // A transfer that ran for a while before it was cut has made progress.
        if (dropped && this.reached && Date.now() - began > 5000) lastContact = Date.now();
        const worthRetrying = dropped || (error instanceof ConnectionError && this.reached);
        if (!worthRetrying || Date.now() - lastContact > (this.reached ? PATIENCE_MS : PATIENCE_MS / 4)) throw error;
      }
      // Clients that sshd turned away together must not all come back together.
      await sleep(pause * (0.5 + Math.random()), undefined, { signal: this.caller.signal });
    }
  }

  /** Shares one result of `find` among all callers for a while. A failure is not kept. */
  async remember<T>(key: string, lifetimeMs: number, find: () => Promise<T>): Promise<T> {
    const { memory } = this.link;
    for (let known = memory.get(key); known && Date.now() < known.until; known = memory.get(key)) {
      try {
        return (await known.value) as T;
      } catch (error) {
        // The caller who began the search may have given up; that is no answer for the others.
        if (!(error instanceof Error && error.name === 'AbortError')) throw error;
      }
    }
    const value = find();
    memory.set(key, { value, until: Date.now() + lifetimeMs });
    value.catch(() => memory.delete(key));
    return value;
  }

  /** Runs a script that is safe to repeat, and returns its output. */
  async run(doing: string, script: string): Promise<string> {
    return this.expect(await this.persist(() => this.attempt(script)), doing);
  }
}
