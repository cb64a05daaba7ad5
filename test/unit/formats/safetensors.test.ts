import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeSafetensors, encodeSafetensors, requireTensor, toFloat32 } from '../../../main/formats/safetensors';
import { UserError } from '../../../main/support/errors';

function fileOf(header, bodyBytes) {
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, Buffer.alloc(bodyBytes)]);
}

const sample = encodeSafetensors(
  new Map([
    ['flags', { dtype: 'U8', shape: [3], data: Uint8Array.of(1, 0, 1) }],
    ['höhe', { dtype: 'F64', shape: [2, 1], data: Float64Array.of(Math.PI, -0) }],
    ['empty', { dtype: 'I32', shape: [0, 4], data: new Int32Array() }],
  ]),
  { note: 'ü' },
);

describe('safetensors', () => {
  it('reads back what it wrote', () => {
    const file = decodeSafetensors(sample, 'sample');
    expect(file.metadata).toEqual({ note: 'ü' });
    expect(file.tensors.get('höhe')).toEqual({ dtype: 'F64', shape: [2, 1], data: Float64Array.of(Math.PI, -0) });
    expect(file.tensors.get('flags').data).toEqual(Uint8Array.of(1, 0, 1));
    expect(() => requireTensor(file, 'input', 'sample')).toThrow(/no tensor named "input".*höhe/);
  });

  it('widens half precision', () => {
    const widen = (dtype, ...bits) => [...toFloat32({ dtype, shape: [bits.length], data: Uint16Array.from(bits) })];
    expect(widen('F16', 0x3c00, 0xc100, 0x0001, 0x7c00)).toEqual([1, -2.5, 2 ** -24, Infinity]);
    expect(widen('BF16', 0x3f80, 0xc020)).toEqual([1, -2.5]);
  });

  const entry = { dtype: 'F32', shape: [2], data_offsets: [0, 8] };
  it.each([
    [fileOf({ a: entry }, 4), /ends inside tensor "a"/],
    [fileOf({ a: entry, b: entry }, 8), /"b" starts at byte 0/],
    [fileOf({ a: { ...entry, shape: [1e9, 1e9] } }, 8), /needs \d+ bytes, not 8/],
    [fileOf({ a: { ...entry, dtype: 'F128' } }, 8), /bad dtype/],
    [fileOf([], 0), /not an object/],
    [Buffer.from('lr: 0.001\nseed: 3\n'), /header claims/],
  ])('names the fault of a bad file (%#)', (bytes, message) => {
    expect(() => decodeSafetensors(bytes, 'bad')).toThrow(message);
  });

  it('either reads or refuses a damaged file', () => {
    const position = fc.nat(sample.length - 1);
    const property = fc.property(position, fc.nat(255), fc.option(position), (at, byte, cut) => {
      const damaged = Uint8Array.from(sample.subarray(0, cut ?? undefined));
      damaged[at] = byte;
      try {
        expect(decodeSafetensors(damaged, 'damaged').tensors.size).toBe(3);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });
});
