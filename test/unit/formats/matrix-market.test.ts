import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { NumberScanner } from '../../../main/formats/matrix-market/number-scanner';
import { NEXT_TURN } from '../../../main/formats/matrix-market/share';
import { MAX_LINE_BYTES } from '../../../main/formats/matrix-market/text';
import { UserError } from '../../../main/support/errors';
import { encodeAs, readArray } from '../../support/arrays';

const SEEDED = { seed: 4, numRuns: 3000 };
const FILE = '%%MatrixMarket matrix coordinate real symmetric\n% a comment\n3 3 4\n1 1 2.5\n2 1 -1\n2 2 1e1\n3 3 .5\n';
const VALUES = [2.5, -1, 0, -1, 10, 0, 0, 0, 0.5];

function scan(text: string) {
  const values = new Float64Array(1);
  new NumberScanner(Buffer.from(`${text}\n`)).real(values, 0);
  return values[0];
}

const folder = mkdtempSync(join(tmpdir(), 'slipway-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(text: string | Uint8Array, pieceBytes?: number, threads?: number) {
  writeFileSync(join(folder, 'A.mtx'), text);
  return [...(await readArray(join(folder, 'A.mtx'), { pieceBytes, threads })).values];
}

describe('numbers', () => {
  it('round as Number does, for any double in any notation', () => {
    const notation = fc.tuple(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.integer({ min: 0, max: 26 }));
    fc.assert(
      fc.property(notation, ([value, digits]) => {
        for (const text of [String(value), value.toExponential(digits), value.toPrecision(digits + 1)]) {
          expect(scan(text)).toBe(Number(text));
        }
      }),
      SEEDED,
    );
  });

  it('round as Number does at and beside the halfway points between doubles', () => {
    const odd = fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n - 1n }).map((mantissa) => 2n * mantissa + 1n);
    fc.assert(
      fc.property(odd, fc.integer({ min: -9, max: 20 }), fc.bigInt({ min: -1n, max: 1n }), (halfway, power, nudge) => {
        const digits = halfway * (power < 0 ? 5n : 2n) ** BigInt(Math.abs(power)) + nudge;
        const text = `${digits}e${Math.min(power, 0)}`;
        expect(scan(text)).toBe(Number(text));
      }),
      SEEDED,
    );
  });

  it("take Fortran's exponents, and refuse what is no number", () => {
    expect(['1.5D+02', '+5.', '-.25d0', '0.25-101', '-1.5+200'].map(scan)).toEqual([
      150, 5, -0.25, 0.25e-101, -1.5e200,
    ]);
    expect(
      ['', '.', '-', '1e', '1,5', '1.2.3', '0x10', 'nan', '1.5-2', '1-100', '1.0-1000', '0.12:4', '0.1/34', '0.123é']
        .map(scan)
        .every(Number.isNaN),
    ).toBe(true);
  });
});

describe('Matrix Market', () => {
  it.each([
    ['CRLF', FILE.replaceAll('\n', '\r\n')],
    ['CR', FILE.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${FILE}`],
    ['capitals', FILE.toUpperCase()],
    ['tabs and padding', FILE.replaceAll(' ', ' \t ').replaceAll('\n', ' \n  ')],
    ['blank lines', `\n${FILE.replaceAll('\n', '\n\n')}`],
    ['no last line end', FILE.trimEnd()],
    ['a symmetric array', '%%MatrixMarket matrix array real symmetric\n3 3\n2.5\n-1\n0\n10\n0\n0.5\n'],
  ])('reads a file with %s, wherever its pieces end', async (_, text) => {
    for (const pieceBytes of [1, 2, 7, undefined]) {
      expect([await read(text, pieceBytes), await read(gzipSync(text), pieceBytes)]).toEqual([VALUES, VALUES]);
    }
  });

  it('reads an array by columns', async () => {
    expect(await read('%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4\n')).toEqual([1, 3, 2, 4]);
  });

  it.each([
    ['', 'A.mtx is empty'],
    ['1 1 1\n', 'line 1: "1 1 1" is not a Matrix Market banner'],
    [`A.mtx${'\0'.repeat(9)}${FILE}`, 'line 1: this is not plain text. Unpack an archive'],
    [FILE.replace('real', 'complex'), 'the values are "complex"'],
    [FILE.replace('3 3 .5\n', ''), 'is cut off: it promises 4 entries and has 3'],
    [FILE.replace(' .5\n', ''), 'line 7: "3 3" should hold a row, a column, a value'],
    [`${FILE}3 1 1\n`, 'line 8: "3 1 1" follows the 4 entries'],
    [FILE.replace('2 1 -1', '2 0 -1'), 'names no entry of a 3 × 3 matrix'],
    [FILE.replace('-1', 'NaN'), 'line 5: entry (2, 1) is NaN'],
    [FILE.replace('-1', '1e999').replaceAll('\n', '\r\n'), 'line 5: entry (2, 1) is "1e999"'],
    [FILE.replace('3 3 4', '3 3 99999999999'), 'too large for memory'],
  ])('explains %j', async (text, message) => {
    for (const pieceBytes of [1, 5, undefined]) await expect(read(text, pieceBytes)).rejects.toThrow(message);
    await expect(read(gzipSync(text), 5)).rejects.toThrow(message);
  });

  it('refuses an endless line', async () => {
    await expect(read('x'.repeat(2 * MAX_LINE_BYTES))).rejects.toThrow('line 1: the line is longer than');
    const withComment = (bytes: number) => read(FILE.replace('2 2 1e1', `%${'x'.repeat(bytes - 1)}\n2 2 1e1`));
    await expect(withComment(2 * MAX_LINE_BYTES)).rejects.toThrow('line 6: the line is longer than');
    expect(await withComment(MAX_LINE_BYTES)).toEqual(VALUES);
  });

  it('reads the same on several threads, and finds the first fault', async () => {
    const values = Array.from({ length: 20_000 }, (_, index) => index / 8);
    const lines = ['%%MatrixMarket matrix array real general', `${values.length} 1`, ...values.map(String)];
    // This thread holds back until the others have done some of the work.
    const add = vi.spyOn(Atomics, 'add').mockImplementationOnce((progress: any, index, value: any) => {
      for (const deadline = Date.now() + 60_000; Atomics.load(progress, NEXT_TURN) < 100;)
        expect(Date.now()).toBeLessThan(deadline);
      add.mockRestore();
      return Atomics.add(progress, index, value);
    });
    expect((await read(lines.join('\r\n'), 50, 3)).join() === values.join()).toBe(true);
    const damaged = lines.with(19_001, 'one').with(19_020, 'two').join('\n');
    await expect(read(damaged, 50, 3)).rejects.toThrow('line 19002: entry (19000, 1) is "one"');
  });

  it('gives values or a diagnostic for any damage', async () => {
    const edits = fc.array(
      fc.tuple(fc.nat(FILE.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from(' \n.-e9')))),
    );
    await fc.assert(
      fc.asyncProperty(edits, async (changes) => {
        const bytes = Buffer.from(FILE);
        for (const [at, byte] of changes) bytes[at] = byte;
        const outcome = await read(bytes, 16).catch((error) => error);
        expect(outcome instanceof UserError || outcome.every(Number.isFinite)).toBe(true);
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });

  it('is written without losing a digit', async () => {
    const values = fc
      .sample(fc.double({ noNaN: true, noDefaultInfinity: true }), { seed: 1, numRuns: 600 })
      .map((value) => value + 0);
    const array = { shape: [200, 3], values: Float64Array.from(values) };
    expect(await read(await encodeAs('x.MTX', array, 3))).toEqual(values);
  });
});
