// Writes the data of the example solves: `npx tsx scripts/solver-examples.ts`.
import { gzipSync } from 'node:zlib';
import { npyChunks } from '../main/formats/array-writer';
import { npzChunks } from '../main/formats/npz-writer';
import { type Content, writeAtomic } from '../main/support/files';
import { locate } from '../main/support/locations';
import { kalmanSmoother, poissonProblem } from '../main/workloads/solver/examples';

const save = (name: string, bytes: Content): Promise<void> =>
  writeAtomic(locate('resources', 'example', 'data', name), bytes);

const { matrixMarket, source } = poissonProblem(64);
await save('poisson.mtx.gz', gzipSync(matrixMarket));
await save('poisson-source.npy', npyChunks(source));
const { diagonal, lower, rhs } = kalmanSmoother(400);
await save('kalman.npz', npzChunks({ diagonal: npyChunks(diagonal), lower: npyChunks(lower), rhs: npyChunks(rhs) }));
