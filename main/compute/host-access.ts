import type { Tensor } from './tensor';

/** The host may touch only persistent tensors, and must write a whole view at a time. */
export function checkHostAccess(tensor: Tensor, values?: ArrayLike<number>): void {
  if (!tensor.storage.persistent) throw new Error(`The host cannot reach ${tensor}, which is transient.`);
  if (values && values.length !== tensor.size) throw new Error(`${values.length} values do not fill ${tensor}.`);
}
