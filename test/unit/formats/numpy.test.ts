import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { ArrayReader } from '../../../main/formats/array-reader';
import { elementCount, inMemory, readFinite } from '../../../main/formats/arrays';
import { LONE_READER } from '../../../main/formats/readers';
import { PIECE_VALUES } from '../../../main/formats/stored-array';
import { UserError } from '../../../main/support/errors';
import { pickArray } from '../../../main/workloads/solver/named-arrays';
import { encodeAs, encodeFortran, encodeNpy, readArray } from '../../support/arrays';
import { scratchFolder } from '../../support/cli';

const ARRAY = { shape: [2, 3, 2], values: Float64Array.from({ length: 12 }, (_, index) => index / 7) };

async function read(name: string, bytes: Uint8Array, folder = scratchFolder()) {
  const path = join(folder, name);
  writeFileSync(path, bytes);
  return readArray(path);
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
    expect(await read(name, await encodeAs(name, ARRAY, 2))).toEqual(ARRAY);
  });

  it('writes tables for .mtx.gz and .csv', async () => {
    expect(await read('x.mtx.gz', await encodeAs('x.mtx.gz', ARRAY, 2))).toEqual({ ...ARRAY, shape: [6, 2] });
    const csv = await encodeAs('x.csv', { shape: [2, 2], values: Float64Array.of(1, 0.1, -3, 1e-30) }, 2);
    expect(String(csv)).toBe('1,0.1\n-3,1e-30\n');
  });

  it.each([1, 7, 5000])('writes every line of a long table of %d columns', async (columns) => {
    const table = {
      shape: [35_000 / columns, columns],
      values: Float64Array.from({ length: 35_000 }, (_, at) => Math.tan(at)),
    };
    expect(await read('x.mtx', await encodeAs('x.mtx', table, columns))).toEqual(table);
    const lines = String(await encodeAs('x.csv', table, columns)).split('\n');
    expect([lines.pop(), lines.length]).toEqual(['', table.shape[0]]);
    expect(
      Float64Array.from(
        lines.flatMap((line) => line.split(',')),
        Number,
      ),
    ).toEqual(table.values);
  });

  it('finds a value that is not finite wherever it lies, and takes finite ones whose sum is not', () => {
    for (let length = 1; length < 10; length++) {
      const values = new Float64Array(length).fill(1e308);
      const readAll = (values: Float64Array) => readFinite(inMemory('x', { shape: [length], values }), 0, length);
      expect(readAll(values)).toEqual(values);
      for (let at = 0; at < length; at++) {
        for (const bad of [NaN, -Infinity]) {
          expect(() => readAll(new Float64Array(length).with(at, bad))).toThrow(`x has ${bad} at [${at}]`);
        }
      }
    }
  });

  it('reads a compressed archive', async () => {
    expect(await read('x.npz', zipSync({ 'x.npy': encodeNpy(ARRAY), 'y.npy': Buffer.of(1) }))).toEqual(ARRAY);
  });

  it('gives any slice of any axis, whatever the order and the packing', async () => {
    const folder = scratchFolder();
    // Longer than the chunks in which a compressed member passes.
    const shape = [3, 50, 17, 19];
    const whole = { shape, values: Float64Array.from({ length: elementCount(shape) }, (_, index) => index) };
    const files = [encodeNpy(whole), encodeFortran(whole)].flatMap((file, index) => [
      [`${index}.npy`, file],
      [`${index}.npz`, zipSync({ 'x.npy': file })],
    ]);
    const reader = new ArrayReader();
    for (const [name, bytes] of [...files, ['x.safetensors', await encodeAs('x.safetensors', whole, 1)]]) {
      writeFileSync(join(folder, name), bytes);
      const array = await pickArray(await reader.open(join(folder, name)), 'x', name);
      const slices = fc.tuple(fc.nat(3), fc.nat(), fc.nat());
      for (const [axis, ...edges] of fc.sample(slices, { seed: 7, numRuns: 12 })) {
        const [start, end] = edges.map((edge) => edge % (shape[axis] + 1)).sort((a, b) => a - b);
        const index = (at: number) => Math.floor(at / elementCount(shape.slice(axis + 1))) % shape[axis];
        const expected = whole.values.filter((at) => index(at) >= start && index(at) < end);
        const slice = await array.slice(axis, start, end);
        const third = Math.floor(expected.length / 3);
        const values = [...slice.read(0, third), ...slice.read(third, expected.length - third)];
        expect(values.join() === expected.join(), `${name}, axis ${axis}, ${start}:${end}`).toBe(true);
      }
    }
    await reader.close();
  });

  it('counts the memory of all the ranks on a machine', async () => {
    const folder = scratchFolder();
    const reader = new ArrayReader({ readers: { ...LONE_READER, onThisMachine: 2 ** 40 }, threads: 1 });
    const slice = async (name: string, bytes: Uint8Array) => {
      writeFileSync(join(folder, name), bytes);
      return (await pickArray(await reader.open(join(folder, name)), 'x', name)).slice();
    };
    await expect(slice('x.npy', encodeFortran(ARRAY))).rejects.toThrow('needs 192 TiB');
    await expect(slice('x.npz', zipSync({ 'x.npy': encodeNpy(ARRAY) }))).rejects.toThrow('needs 96.0 TiB');
    await expect(slice('x.mtx', await encodeAs('x.mtx', ARRAY, 2))).rejects.toThrow('needs 336 TiB');
    await reader.close();
  });

  it('reads an array of several pieces', async () => {
    const stored = new Float32Array(2 * PIECE_VALUES + 3).map((_, index) => index);
    const { values } = await read(
      'x.npy',
      npy(`{'descr': '<f4', 'fortran_order': False, 'shape': (${stored.length},), }`, stored),
    );
    expect([values.length, values.every((value, index) => value === index)]).toEqual([stored.length, true]);
  });

  it('refuses a pipe without waiting for it', async () => {
    const path = join(scratchFolder(), 'x.npy');
    execFileSync('mkfifo', [path]);
    await expect(readArray(path)).rejects.toThrow('is not a file');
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
    await expect(read(name, (await encodeAs(name, ARRAY, 2)).subarray(0, -9))).rejects.toThrow('cut off');
  });

  it('notices a changed byte in an archive', async () => {
    const bytes = await encodeAs('x.npz', ARRAY, 2);
    bytes[200] ^= 1;
    await expect(read('x.npz', bytes)).rejects.toThrow('the checksum of "x" is wrong');
  });

  it.each(['x.npy', 'x.npz', 'x.mtx.gz'])('gives values or a diagnostic for any damage to %s', async (name) => {
    const [folder, original] = [scratchFolder(), await encodeAs(name, ARRAY, 2)];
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
