// One of two ranks that start an exchange, and then watch their own memory for its end instead of calling MPI.
import { joinWorld } from '../../main/compute/collectives';
import { NativeDevice } from '../../main/compute/native/device';

const BYTES = 2 ** 22;
const device = new NativeDevice('cpu', 0, 1);
const { backend } = device;
const world = joinWorld(device);
const [from, to] = [0, 1].map(() => ({ buffer: backend.allocate(BYTES), byteOffset: 0 }));
backend.write(from.buffer, 0, new Uint8Array(BYTES).fill(1));

const counts = [0, 1].map((peer) => (peer === world.rank ? 0 : BYTES));
const exchange = world.prepare({ kind: 'allToAll', sendBytes: counts, receiveBytes: counts }, from, to);
exchange.start();
const last = new Uint8Array(1);
for (const deadline = Date.now() + 30_000; !last[0] && Date.now() < deadline;) backend.read(to.buffer, BYTES - 1, last);
console.log(last[0] ? 'arrived' : 'stalled');
exchange.wait();
