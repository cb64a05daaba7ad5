import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { type AddressInfo, type Socket, connect, createServer } from 'node:net';
import type { LoopbackSshd } from './loopback-sshd';

/** A network between the client and sshd that counts its traffic and can be cut. */
export async function startProxy(sshd: LoopbackSshd) {
  const sockets = new Set<Socket>();
  const proxy = {
    sshConfig: '',
    connections: 0,
    bytes: { up: 0, down: 0 },
    /** The link is cut once, when this many bytes have passed. */
    cutAt: { up: Infinity, down: Infinity },
    /** While true, every connection is turned away. */
    down: false,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    stop: () => (proxy.cut(), server.close()),
  };
  const relay = (from: Socket, to: Socket, direction: 'up' | 'down') => {
    sockets.add(from.setNoDelay());
    from.on('error', () => {}).on('close', () => (sockets.delete(from), to.destroy()));
    from.pipe(to);
    from.on('data', ({ length }) => {
      if ((proxy.bytes[direction] += length) < proxy.cutAt[direction]) return;
      proxy.cutAt[direction] = Infinity;
      proxy.cut();
    });
  };
  const server = createServer((client) => {
    if (proxy.down) return void client.destroy();
    const upstream = connect(sshd.port, '127.0.0.1');
    proxy.connections++;
    relay(client, upstream, 'up');
    relay(upstream, client, 'down');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  proxy.sshConfig = `${sshd.sshConfig}.${port}`;
  const direct = await readFile(sshd.sshConfig, 'utf8');
  await writeFile(proxy.sshConfig, `Port ${port}\nHostKeyAlias [127.0.0.1]:${sshd.port}\n${direct}`);
  return proxy;
}
