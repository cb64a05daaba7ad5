import type { Call } from '../../operation';
import type { Tensor } from '../../tensor';

/** Operands by the role that they play. Most roles are optional, so a position would not identify them. */
export type Roles = Readonly<Record<string, Tensor | undefined>>;

/** The role of each operand, joined by spaces. `native/addon/roles.h` reads them. */
export interface RoleAttributes {
  inputRoles: string;
  outputRoles: string;
}

const present = (roles: Roles): [string, Tensor][] =>
  Object.entries(roles).filter((entry): entry is [string, Tensor] => entry[1] !== undefined);

export function callWithRoles<A>(inputs: Roles, outputs: Roles, attributes: A): Call<A & RoleAttributes> {
  const tensors = (roles: Roles): Tensor[] => present(roles).map(([, tensor]) => tensor);
  const names = (roles: Roles): string => Object.keys(Object.fromEntries(present(roles))).join(' ');
  return {
    inputs: tensors(inputs),
    outputs: tensors(outputs),
    attributes: { ...attributes, inputRoles: names(inputs), outputRoles: names(outputs) },
  };
}

/** A role that the call lacks reads as undefined. */
export function rolesOf({
  inputs,
  outputs,
  attributes,
}: Call<RoleAttributes>): Record<'given' | 'results', Record<string, Tensor>> {
  const zip = (names: string, tensors: readonly Tensor[]): Record<string, Tensor> =>
    Object.fromEntries(names.split(' ').map((name, index) => [name, tensors[index]]));
  return { given: zip(attributes.inputRoles, inputs), results: zip(attributes.outputRoles, outputs) };
}

/** The numbers, of 0 and 1, for which a numbered role such as `table0` is filled. */
export function termsOf(roles: Roles, role: string): number[] {
  return [0, 1].filter((term) => roles[role + term]);
}
