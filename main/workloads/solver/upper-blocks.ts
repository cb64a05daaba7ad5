import { formatIndex, formatShape, readFinite, type StoredArray } from '../../formats/arrays';
import { UserError } from '../../support/errors';
import { type BlockMatrix, chunksOf, lengthOf } from './matrix';
import { nearlySymmetric } from './symmetry';

/** The solver needs no blocks above the diagonal, but passing over them could solve another matrix than the user's. */
export async function requireTransposes(lower: StoredArray, upper: StoredArray, matrix: BlockMatrix): Promise<void> {
  if (formatShape(upper.shape) !== formatShape(lower.shape)) {
    throw new UserError(
      `${upper.name} has shape ${formatShape(upper.shape)}, but the lower blocks have ${formatShape(lower.shape)}. ` +
        'Give their transposes, or leave it out.',
    );
  }
  const { blocks, size, share } = matrix;
  const [axis, area] = [lower.shape.length - 3, size * size];
  const own = { start: share.start, end: Math.min(share.end, blocks - 1) };
  const slices = [await lower.slice(axis, own.start, own.end), await upper.slice(axis, own.start, own.end)];
  for (const chunk of chunksOf(matrix, lengthOf(own))) {
    const first = chunk.start * area;
    const [below, above] = slices.map((slice) => readFinite(slice, first, lengthOf(chunk) * area));
    for (let corner = 0; corner < below.length; corner += area) {
      let scale = 0;
      for (let at = corner; at < corner + area; at++) scale = Math.max(scale, Math.abs(below[at]));
      for (let k = 0; k < area; k++) {
        const [at, mirror] = [corner + k, corner + (k % size) * size + Math.floor(k / size)];
        if (nearlySymmetric(below[at], above[mirror], scale, scale, upper.epsilon ?? lower.epsilon)) continue;
        throw new UserError(
          `The matrix is not symmetric: ${formatIndex(slices[0], first + at)} of ${lower.name} is ${below[at]}, ` +
            `but ${formatIndex(slices[1], first + mirror)} of "upper" is ${above[mirror]}. ` +
            'Give a symmetric matrix, where upper[k] is the transpose of lower[k].',
        );
      }
    }
  }
}
