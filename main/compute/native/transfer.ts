import { fromBfloat16Bits, toBfloat16Bits, type DType, type HostArray } from '../dtype';
import { forEachPosition, spanOf } from '../layout';
import type { Tensor } from '../tensor';
import type { Backend } from './addon';

/** Elements as the device stores them. */
type Stored = HostArray | Uint16Array;

const STORED = { float64: Float64Array, float32: Float32Array, bfloat16: Uint16Array, int32: Int32Array };

/** Node 20 allows a Uint8Array no more than 4 GiB, so large arrays cross in pieces. */
const PIECE_BYTES = 2 ** 30;

function transfer(backend: Backend, way: 'read' | 'write', buffer: number, offset: number, host: Stored): void {
  for (let done = 0; done < host.byteLength; done += PIECE_BYTES) {
    const piece = new Uint8Array(host.buffer, host.byteOffset + done, Math.min(PIECE_BYTES, host.byteLength - done));
    backend[way](buffer, offset * host.BYTES_PER_ELEMENT + done, piece);
  }
}

function encode(dtype: DType, values: ArrayLike<number>): Stored {
  if (dtype !== 'bfloat16' && values instanceof STORED[dtype]) return values;
  const stored = new STORED[dtype](values.length);
  if (dtype === 'bfloat16') for (let i = 0; i < values.length; i++) stored[i] = toBfloat16Bits(values[i]);
  else stored.set(values);
  return stored;
}

function readSpan(backend: Backend, buffer: number, tensor: Tensor): Stored {
  const span = new STORED[tensor.dtype](spanOf(tensor));
  transfer(backend, 'read', buffer, tensor.offset, span);
  return span;
}

export function upload(backend: Backend, buffer: number, tensor: Tensor, values: ArrayLike<number>): void {
  const stored = encode(tensor.dtype, values);
  if (tensor.contiguous) return transfer(backend, 'write', buffer, tensor.offset, stored);
  const span = readSpan(backend, buffer, tensor);
  forEachPosition(tensor, (at, i) => (span[at - tensor.offset] = stored[i]));
  transfer(backend, 'write', buffer, tensor.offset, span);
}

export function download(backend: Backend, buffer: number, tensor: Tensor, values: HostArray): void {
  const { contiguous, dtype, offset } = tensor;
  if (contiguous && values instanceof STORED[dtype]) return transfer(backend, 'read', buffer, offset, values);
  const span = readSpan(backend, buffer, tensor);
  if (contiguous && dtype !== 'bfloat16') return values.set(span);
  const decode = dtype === 'bfloat16' ? fromBfloat16Bits : Number;
  forEachPosition(tensor, (at, i) => (values[i] = decode(span[at - offset])));
}
