import { UserError } from '../../support/errors';
import { type ViewStep } from '../view-steps';
import type { ViewText } from './schema';

/** The one step that a view names. A view that names none is a virtual clone. */
export function stepOf({ of, ...keys }: ViewText): ViewStep {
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
  if (slice) return { kind: 'slice', ...slice, start: slice.start ?? 0, end: slice.end ?? undefined };
  return { kind: 'virtualClone' };
}
