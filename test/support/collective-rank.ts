// One rank of the collectives test: node --import tsx collective-rank.ts DEVICE [throw|kill]. It prints one JSON line.
import { allReduce, allToAll, broadcast, joinWorld } from '../../main/compute/collectives';
import type { DeviceKind } from '../../main/compute/device';
import { Graph } from '../../main/compute/graph';
import { NativeDevice } from '../../main/compute/native/device';
import { persistent } from '../../main/compute/tensor';

const [kind, fate] = process.argv.slice(2);
const device = new NativeDevice(kind as DeviceKind);
const world = joinWorld(device);
try {
  const { rank, size } = world;
  const peers = [...Array(size).keys()];
  const parity = world.split(rank % 2, -rank);
  const graph = new Graph();

  // Rank p gets p rows from everyone, so rank 0 gets none. Row i of a rank's table holds 10 · rank + i and its negative.
  const rows = peers.flatMap((row) => [10 * rank + row, -10 * rank - row - 1]);
  const table = persistent('table', 'float32', [size, 2], rows);
  const wanted = peers.flatMap((peer) => peers.slice(0, peer).reverse());
  const send = graph.gather(table, persistent('wanted', 'int32', [wanted.length], wanted));
  const receive = graph.temporary('float32', [rank * size, 2]);
  allToAll(graph, world, { send, sendRows: peers, receive, receiveRows: peers.map(() => rank) });
  const halo = graph.copy(receive, persistent('halo', 'float32', receive.shape));

  // A chain whose length differs by rank puts the same collective at different levels.
  const sum = persistent('sum', 'float32', [1], [rank + 1]);
  for (let step = 0; step < 3 * rank; step++) graph.add(sum, 0, sum);
  allReduce(graph, world, sum);
  const largest = allReduce(graph, parity, persistent('largest', 'float64', [1], [rank]), 'max');
  const word = broadcast(graph, parity, persistent('word', 'int32', [1], [100 + rank]));

  const program = device.compile(graph);
  program.run();
  if (rank === 1 && fate === 'throw') throw new Error('rank 1 gives up');
  if (rank === 1 && fate === 'kill') process.kill(process.pid, 'SIGKILL');
  program.profile();
  const results = Object.entries({ halo, sum, largest, word }).map(([name, tensor]) => [
    name,
    [...device.read(tensor)],
  ]);
  const gathered = [...world.allGatherHost([rank, 0.5])];
  console.log(JSON.stringify({ rank, transport: world.transport, gathered, ...Object.fromEntries(results) }));
} finally {
  world.close();
  device.close();
}
