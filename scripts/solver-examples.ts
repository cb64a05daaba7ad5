// Writes the data of the example solves: `npx tsx scripts/solver-examples.ts`.
import { gzipSync } from 'node:zlib';
import { encodeNpy } from '../main/formats/npy';
import { encodeNpz } from '../main/formats/npz';
import { writeAtomic } from '../main/support/files';
import { locate } from '../main/support/locations';
import { kalmanSmoother, poissonProblem } from '../main/workloads/solver/examples';

const save = (name: string, bytes: Uint8Array): Promise<void> =>
  writeAtomic(locate('resources', 'example', 'data', name), bytes);

const { matrixMarket, source } = poissonProblem(64);
await save('poisson.mtx.gz', gzipSync(matrixMarket));
await save('poisson-source.npy', encodeNpy(source));
await save('kalman.npz', encodeNpz(kalmanSmoother(400)));
