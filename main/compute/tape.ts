import { UserError } from '../support/errors';
import type { DType } from './dtype';
import type { Shape } from './layout';
import { demand, type Attributes, type Call, type Operation } from './operation';
import { mayRepeatElements } from './planner/overlap';
import { transient, type Tensor } from './tensor';

/** An ordering edge: wait until `tensor` has been written, without reading it or keeping it alive. */
export interface Wait {
  readonly tensor: Tensor;
  readonly reason: string;
}

export interface Node extends Call {
  readonly operation: Operation;
  /** The enclosing scopes, joined by slashes. */
  readonly scope: string;
  readonly waits: readonly Wait[];
}

/** Operations in program order. They take effect in that order, and each reads all its inputs before it writes. */
export class Tape {
  readonly nodes: Node[] = [];
  private context: Pick<Node, 'scope' | 'waits'> = { scope: '', waits: [] };

  call<A>(operation: Operation<A>, call: Call<A>): void {
    try {
      operation.check?.(call);
      demand(!call.outputs.some(mayRepeatElements), 'an output must not repeat elements, as a broadcast view does');
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const operands = `${call.inputs.join(', ') || 'nothing'}, writing ${call.outputs.join(', ')}`;
      throw new UserError(`${operation.name}: ${error.message}; it received ${operands}.`);
    }
    const { inputs, outputs } = call;
    const attributes = call.attributes as Attributes;
    this.nodes.push({ operation: operation as Operation, inputs, outputs, attributes, ...this.context });
  }

  /** A transient tensor named after the current scope. */
  temporary(dtype: DType, shape: Shape, name = 'temporary'): Tensor {
    return transient(this.qualify(name), dtype, shape);
  }

  /** Labels what `build` records, for the Barriers screen and traces. Scopes nest. */
  scope<Result>(label: string, build: () => Result): Result {
    return this.within({ ...this.context, scope: this.qualify(label) }, build);
  }

  /** Holds back what `build` records until the writes so far to `tensors` are done. This keeps recomputation late. */
  after<Result>(tensors: readonly Tensor[], reason: string, build: () => Result): Result {
    const waits = [...this.context.waits, ...tensors.map((tensor) => ({ tensor, reason }))];
    return this.within({ ...this.context, waits }, build);
  }

  /** Records with the given scope and ordering edges, such as those of a node that is being expanded. */
  within<Result>({ scope, waits }: Pick<Node, 'scope' | 'waits'>, build: () => Result): Result {
    const outer = this.context;
    this.context = { scope, waits };
    try {
      return build();
    } finally {
      this.context = outer;
    }
  }

  private qualify(name: string): string {
    return this.context.scope ? `${this.context.scope}/${name}` : name;
  }
}
