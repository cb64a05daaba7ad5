// The entry of a thread that helps to parse a large file.
import { parentPort, workerData } from 'node:worker_threads';
import { BEGUN, parseTurns, type Share } from './share';
import { plainText } from './text';

const { descriptor, share, helper } = workerData as { descriptor: number; share: Share; helper: number };

Atomics.store(share.progress, BEGUN + helper, 1);
const parsed = await parseTurns(plainText(descriptor), share);
parentPort?.postMessage(
  parsed,
  parsed.map(([, { words }]) => words.buffer as ArrayBuffer),
);
