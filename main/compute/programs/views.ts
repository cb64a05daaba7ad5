import { UserError } from '../../support/errors';
import { resolveDim, type ViewStep } from '../layout';
import type { Tensor } from '../tensor';
import type { ViewText } from './schema';

/** The one step that a view names. A view that names none is a virtual clone. */
export function stepOf(parent: Tensor, { of, ...keys }: ViewText): ViewStep {
  const named = Object.keys(keys);
  if (named.length > 1) {
    throw new UserError(`A view takes one step, not ${named.join(' and ')}. Make a view of ${of}, and a view of that.`);
  }
  const { transpose, permute, slice, select, reshape, broadcast } = keys;
  if (transpose) return { kind: 'transpose', dims: transpose };
  if (permute) return { kind: 'permute', order: permute };
  if (select) return { kind: 'select', ...select };
  if (reshape) return { kind: 'reshape', shape: reshape };
  if (broadcast) return { kind: 'broadcast', shape: broadcast };
  if (!slice) return { kind: 'virtualClone' };

  // In a written program, a bound that would be clipped is more likely a slip than meant.
  const extent = parent.shape[resolveDim(slice.dim, parent.rank)];
  const [start, end] = [slice.start, slice.end ?? extent].map((bound) => (bound < 0 ? bound + extent : bound));
  if (start < 0 || start > end || end > extent) {
    throw new UserError(
      `The slice from ${slice.start} to ${slice.end ?? 'the end'} does not lie within the ${extent} entries of ` +
        `dimension ${slice.dim} of ${of}.`,
    );
  }
  return { kind: 'slice', ...slice };
}
