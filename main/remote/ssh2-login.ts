import { readFile } from 'node:fs/promises';
import ssh2, { type AnyAuthMethod, type KeyboardInteractiveAuthMethod, type ParsedKey } from 'ssh2';
import type { SshSettings } from './ssh-settings';
import { type Ask, LoginError, splitPrompt, unanswered } from './transport';

const TRIES = 3;

function parseKey(content: Buffer | undefined, passphrase?: string): ParsedKey | Error {
  return content === undefined ? new Error('absent') : ssh2.utils.parseKey(content, passphrase);
}

function readOptional(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch(() => undefined);
}

/** Under IdentitiesOnly the agent may still sign, but only for the configured keys. */
class SelectiveAgent extends ssh2.BaseAgent<ParsedKey> {
  private readonly agent: ssh2.BaseAgent;

  constructor(
    socket: string,
    private readonly allows: (key: ParsedKey) => boolean,
  ) {
    super();
    this.agent = ssh2.createAgent(socket);
  }

  getIdentities(done: (error: Error | undefined, keys: ParsedKey[]) => void): void {
    // An agent that has gone away is no reason to give up the other methods.
    this.agent.getIdentities((_error, keys = []) => done(undefined, (keys as ParsedKey[]).filter(this.allows)));
  }

  sign(...args: unknown[]): void {
    this.agent.sign(...(args as Parameters<ssh2.BaseAgent['sign']>));
  }
}

/** Chooses each next way to log in from what the server still accepts, so a second factor may follow a first. */
export class Login {
  private readonly keys: AsyncGenerator<AnyAuthMethod, undefined>;
  private readonly tries = { 'keyboard-interactive': 0, password: 0 };
  private prompted = true;

  constructor(
    private readonly settings: SshSettings,
    private readonly ask: Ask,
    private readonly fail: (error: unknown) => void,
  ) {
    this.keys = this.keyMethods();
  }

  async next(accepted: string[] | null): Promise<AnyAuthMethod> {
    const { alias, user: username, raw } = this.settings;
    if (accepted === null) return { type: 'none', username };
    const usable = (method: string, keyword: string): boolean =>
      accepted.includes(method) && !['no', 'false'].includes(raw.get(keyword) ?? '');
    const key = usable('publickey', 'pubkeyauthentication') ? (await this.keys.next()).value : undefined;
    if (key) return key;
    // Some servers list this method and then have nothing to ask.
    const interactive = this.prompted && usable('keyboard-interactive', 'kbdinteractiveauthentication');
    if (interactive && this.tries['keyboard-interactive']++ < TRIES) return this.interactive();
    if (usable('password', 'passwordauthentication') && this.tries.password++ < TRIES) {
      return { type: 'password', username, password: await this.answer('secret', `Password of ${username}@${alias}`) };
    }
    throw new LoginError(
      `${alias} refused the login of ${username}; it accepts ${accepted.join(', ')}. ` +
        'Check User and IdentityFile in your SSH configuration.' +
        (process.platform === 'win32' ? ' Certificates, FIDO keys and Kerberos are not supported on Windows.' : ''),
    );
  }

  private async answer(kind: 'secret' | 'text', title: string, detail?: string): Promise<string> {
    const answer = await this.ask({ kind, title, detail });
    if (answer !== undefined) return answer;
    throw unanswered(this.settings.alias, title);
  }

  private interactive(): KeyboardInteractiveAuthMethod {
    const { alias, user: username } = this.settings;
    this.prompted = false;
    const prompt: KeyboardInteractiveAuthMethod['prompt'] = (name, instructions, _language, prompts, finish) => {
      this.prompted = true;
      const answerAll = async (): Promise<string[]> => {
        const answers = [];
        for (const { prompt, echo } of prompts) {
          const { title, detail } = splitPrompt(prompt);
          const explanation = [`${username}@${alias}`, name, instructions, detail].filter(Boolean).join('\n');
          answers.push(await this.answer(echo ? 'text' : 'secret', title, explanation));
        }
        return answers;
      };
      answerAll().then(finish, this.fail);
    };
    return { type: 'keyboard-interactive', username, prompt };
  }

  /** Keys that need no typing come first. */
  private async *keyMethods(): AsyncGenerator<AnyAuthMethod, undefined> {
    const { user: username, agent, identityFiles, identitiesOnly } = this.settings;
    const contents = await Promise.all(identityFiles.map(readOptional));
    const keys = contents.map((content) => parseKey(content));
    for (const key of keys) {
      if (!(key instanceof Error) && key.isPrivateKey()) yield { type: 'publickey', username, key };
    }
    if (agent !== undefined) {
      const halves = await Promise.all(identityFiles.map(async (file) => parseKey(await readOptional(`${file}.pub`))));
      const configured = [...keys, ...halves].flatMap((key) => (key instanceof Error ? [] : [key.getPublicSSH()]));
      const allows = (key: ParsedKey): boolean =>
        !identitiesOnly || configured.some((blob) => blob.equals(key.getPublicSSH()));
      yield { type: 'agent', username, agent: new SelectiveAgent(agent, allows) };
    }
    for (const [index, locked] of keys.entries()) {
      if (!(locked instanceof Error && /passphrase/i.test(locked.message))) continue;
      const key = await this.unlock(identityFiles[index], contents[index]);
      if (key) yield { type: 'publickey', username, key };
    }
  }

  private async unlock(file: string, content: Buffer | undefined): Promise<ParsedKey | undefined> {
    for (let attempt = 0; attempt < TRIES; attempt++) {
      const detail = attempt > 0 ? 'That passphrase was wrong.' : undefined;
      const passphrase = await this.ask({ kind: 'secret', title: `Passphrase of ${file}`, detail });
      if (!passphrase) break;
      const key = parseKey(content, passphrase);
      if (!(key instanceof Error)) return key;
    }
    return undefined;
  }
}
