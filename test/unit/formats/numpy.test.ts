import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { ArrayReader } from '../../../main/formats/array-reader';
import { encodeArray } from '../../../main/formats/array-writer';
import { elementCount } from '../../../main/formats/arrays';
import { encodeNpy } from '../../../main/formats/npy';
import { UserError } from '../../../main/support/errors';
import { pickArray } from '../../../main/workloads/solver/problem';
import { scratchFolder } from '../../support/cli';

const ARRAY = { shape: [2, 3, 2], values: Float64Array.from({ length: 12 }, (_, index) => index / 7) };

async function read(name: string, bytes: Uint8Array, folder = scratchFolder()) {
  const path = join(folder, name);
  writeFileSync(path, bytes);
  const reader = new ArrayReader();
  try {
    const array = pickArray(await reader.open(path), 'x', path);
    return { shape: array.shape, values: array.read(0, elementCount(array.shape)) };
  } finally {
    await reader.close();
  }
}

function npy(fields: string, body: ArrayBufferView, version = 1) {
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUInt16LE(fields.length);
  return Buffer.concat([
    Buffer.from('\x93NUMPY', 'latin1'),
    Buffer.of(version, 0),
    length,
    Buffer.from(fields),
    Buffer.from(body.buffer),
  ]);
}

describe('files of arrays', () => {
  it.each(['x.npy', 'x.npz', 'x.safetensors'])('%s keeps shape and digits', async (name) => {
    expect(await read(name, encodeArray(name, 'x', ARRAY, 2))).toEqual(ARRAY);
  });

  it('writes tables for .mtx.gz and .csv', async () => {
    expect(await read('x.mtx.gz', encodeArray('x.mtx.gz', 'x', ARRAY, 2))).toEqual({ ...ARRAY, shape: [6, 2] });
    const csv = encodeArray('x.csv', 'x', { shape: [2, 2], values: Float64Array.of(1, 0.1, -3, 1e-30) }, 2);
    expect(String(csv)).toBe('1,0.1\n-3,1e-30\n');
  });

  it('reads a compressed archive', async () => {
    expect(await read('x.npz', zipSync({ 'x.npy': encodeNpy(ARRAY), 'y.npy': Buffer.of(1) }))).toEqual(ARRAY);
  });

  it('honours Fortran order, byte order and the type', async () => {
    const fortran = npy(
      "{'descr': '<i4', 'fortran_order': True, 'shape': (2, 1, 3), }",
      Int32Array.of(1, 4, 2, 5, 3, 6),
      2,
    );
    expect([...(await read('x.npy', fortran)).values]).toEqual([1, 2, 3, 4, 5, 6]);
    const big = npy("{'descr': '>f4', 'fortran_order': False, 'shape': (1,), }", Uint8Array.of(0x3f, 0xc0, 0, 0));
    expect([...(await read('x.npy', big)).values]).toEqual([1.5]);
  });

  it('refuses complex values and pickles', async () => {
    for (const type of ['<c16', '|O']) {
      const file = npy(`{'descr': '${type}', 'fortran_order': False, 'shape': (1,), }`, new Float64Array(2));
      await expect(read('x.npy', file)).rejects.toThrow(`holds values of type "${type}"`);
    }
  });

  it.each(['x.npy', 'x.npz', 'x.mtx.gz'])('says that %s is cut off', async (name) => {
    await expect(read(name, encodeArray(name, 'x', ARRAY, 2).subarray(0, -9))).rejects.toThrow('cut off');
  });

  it('notices a changed byte in an archive', async () => {
    const bytes = encodeArray('x.npz', 'x', ARRAY, 2);
    bytes[200] ^= 1;
    await expect(read('x.npz', bytes)).rejects.toThrow('the checksum of "x" is wrong');
  });

  it.each(['x.npy', 'x.npz', 'x.mtx.gz'])('gives values or a diagnostic for any damage to %s', async (name) => {
    const [folder, original] = [scratchFolder(), encodeArray(name, 'x', ARRAY, 2)];
    const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(edits, async (changes) => {
        const bytes = Buffer.from(original);
        for (const [at, byte] of changes) bytes[at] = byte;
        const outcome = await read(name, bytes, folder).catch((error) => error);
        expect(outcome instanceof UserError || outcome.values.length === 12).toBe(true);
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});
