import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import ssh2, { type ClientChannel, type ServerHostKeyAlgorithm } from 'ssh2';
import { readKnownKeys, verifyHostKey } from './host-key';
import { PROXY_ENDED, openProxy } from './proxy-command';
import type { SshSettings } from './ssh-settings';
import { Login } from './ssh2-login';
import { type Ask, type Channel, ConnectionError, DroppedError, LoginError, type Transport } from './transport';

const KEEPALIVE_MS = 15_000;
const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

const NETWORK_FAULTS: Record<string, string | undefined> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'no such host is known',
  EAI_AGAIN: 'its name cannot be looked up',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'the network is down',
  ETIMEDOUT: 'it does not answer',
};

/** A server has several keys, and must be asked for one that known_hosts can vouch for. */
async function hostKeyAlgorithms(settings: SshSettings): Promise<ServerHostKeyAlgorithm[]> {
  const known = new Set((await readKnownKeys(settings)).filter(({ marker }) => !marker).map(({ type }) => type));
  const isKnown = (algorithm: string): number => Number(known.has(algorithm.replace(/^rsa-.*/, 'ssh-rsa')));
  return HOST_KEY_ALGORITHMS.toSorted((a, b) => isKnown(b) - isKnown(a));
}

function unreachable({ alias, hostName, port }: SshSettings, cause: string): ConnectionError {
  return new ConnectionError(
    `Cannot reach ${alias} (${hostName}, port ${port}): ${cause}. Check the name, your network and any VPN.`,
  );
}

function explain(settings: SshSettings, error: Error & { level?: string; code?: string }): Error {
  const cause = error.code === PROXY_ENDED ? error.message : NETWORK_FAULTS[error.code ?? ''];
  if (cause) return unreachable(settings, cause);
  if (error.level === 'handshake' || /authentication/i.test(error.message)) {
    return new LoginError(`Logging in to ${settings.alias} failed: ${error.message}.`);
  }
  return new DroppedError(`The connection to ${settings.alias} dropped: ${error.message}.`);
}

async function logIn(settings: SshSettings, ask: Ask, tunnel?: Duplex): Promise<ssh2.Client> {
  const serverHostKey = await hostKeyAlgorithms(settings);
  const client = new ssh2.Client();
  let timer: NodeJS.Timeout | undefined;
  return new Promise<ssh2.Client>((resolve, reject) => {
    const fail = (error: unknown): void => {
      reject(error as Error);
      client.destroy();
    };
    // ssh2's own time-out would go on running while the user types, or looks for their phone.
    timer = setTimeout(() => fail(unreachable(settings, 'it does not answer')), settings.connectTimeoutMs);
    let asked = false;
    const askUser: Ask = (question) => {
      asked = true;
      return ask(question);
    };
    const drop = (error: Error): void => {
      const explained = explain(settings, error);
      // Trying again by ourselves would put the same questions again.
      fail(asked ? new LoginError(explained.message) : explained);
    };
    const login = new Login(settings, askUser, fail);
    client
      .on('ready', () => resolve(client.setNoDelay(true)))
      .on('error', (error) => error.level !== 'agent' && drop(error))
      .on('close', () => drop(new Error('the host closed it')))
      .connect({
        host: settings.hostName,
        port: settings.port,
        username: settings.user,
        sock: tunnel ?? (settings.proxyCommand ? openProxy(settings.proxyCommand) : undefined),
        readyTimeout: 0,
        keepaliveInterval: KEEPALIVE_MS,
        algorithms: { serverHostKey },
        hostVerifier: (key: Buffer, verify: (trusted: boolean) => void) => {
          clearTimeout(timer);
          verifyHostKey(settings, key, askUser).then(() => verify(true), fail);
        },
        authHandler: (accepted, _partial, next) => {
          login.next(accepted).then(next, fail);
        },
      });
  }).finally(() => clearTimeout(timer));
}

function toChannel(stream: ClientChannel, alias: string): Channel {
  const status = new Promise<number>((resolve, reject) => {
    stream.on('exit', (code: number | null) => resolve(code ?? 128));
    stream.on('close', () => reject(new DroppedError(`The connection to ${alias} dropped.`)));
  });
  return { stdin: stream.stdin, stdout: stream, stderr: stream.stderr, status, close: () => stream.close() };
}

/** Logs in to each hop of `route` through the one before. */
export async function connectSsh2(route: SshSettings[], ask: Ask): Promise<Transport> {
  const clients: ssh2.Client[] = [];
  let alive = true;
  const close = (): void => {
    alive = false;
    for (const client of clients.splice(0).reverse()) client.destroy();
  };
  try {
    for (const hop of route) {
      const via = clients.at(-1);
      const forward = via && promisify(via.forwardOut.bind(via));
      const tunnel = await forward?.('127.0.0.1', 0, hop.hostName, hop.port).catch((error: Error) => {
        throw unreachable(hop, `the jump host says "${error.message}"`);
      });
      clients.push((await logIn(hop, ask, tunnel)).on('close', close));
    }
  } catch (error) {
    close();
    throw error;
  }
  const { alias } = route[route.length - 1];
  const client = clients[clients.length - 1];
  return {
    get alive() {
      return alive;
    },
    close,
    open: (command) =>
      new Promise<Channel>((resolve, reject) => {
        client.exec(command, (error, stream) => (error ? reject(error) : resolve(toChannel(stream, alias))));
      }).catch((error: Error) => {
        throw new DroppedError(`${alias} did not open a session: ${error.message}.`);
      }),
  };
}
