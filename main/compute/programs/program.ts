import { load } from 'js-yaml';
import { UserError } from '../../support/errors';
import type { KeyPath } from '../../support/schema-problems';
import { didYouMean } from '../../support/suggest';
import { formatBytes, formatCount } from '../../support/units';
import { parseYaml, type Problem } from '../../support/yaml';
import type { Precision } from '../dtype';
import { Graph } from '../graph';
import { forEachPosition, sizeOf } from '../layout';
import { persistent, transient, type Storage, type Tensor } from '../tensor';
import { recordOperation } from './operations';
import { MAX_PROGRAM_BYTES, programSchema, type ProgramText } from './schema';
import { stepOf } from './views';

const MAX_ELEMENTS = 2 ** 25;
const MAX_WORK = 2 ** 37;

export interface TensorProgram {
  graph: Graph;
  /** The tensors that keep their values, by name. */
  results: Map<string, Tensor>;
}

/** Which elements of the temporary tensors have been written, since the others hold rubbish. */
class Written {
  private readonly blanks = new Map<Storage, { marks: Uint8Array; left: number }>();

  add(tensor: Tensor): void {
    const { marks, left } = this.blanksOf(tensor.storage);
    if (left === 0) return;
    let filled = 0;
    forEachPosition(tensor, (at) => {
      filled += 1 - marks[at];
      marks[at] = 1;
    });
    this.blanks.set(tensor.storage, { marks, left: left - filled });
  }

  demand(tensor: Tensor): void {
    const { marks, left } = this.blanksOf(tensor.storage);
    if (left === 0) return;
    forEachPosition(tensor, (at) => {
      if (marks[at]) return;
      throw new UserError(
        `${tensor.name} is read before it is written, and ${tensor.storage.name} is temporary. Fill it first.`,
      );
    });
  }

  private blanksOf(storage: Storage): { marks: Uint8Array; left: number } {
    const left = storage.persistent ? 0 : storage.length;
    return this.blanks.get(storage) ?? { marks: new Uint8Array(left), left };
  }
}

class Builder {
  /** What is being built, for the line of an error. */
  path: KeyPath = [];
  private readonly named = new Map<string, Tensor>();

  constructor(private readonly text: ProgramText) {}

  build(precision: Precision): TensorProgram {
    this.addTensors(precision === 'float64' ? 'float64' : 'float32');
    const results = new Map([...this.named].filter(([, { storage }]) => storage.persistent));
    for (const name of Object.keys(this.text.views)) this.addView(name);

    const [graph, written] = [new Graph(precision), new Written()];
    let work = 0;
    this.text.ops.forEach((operation, index) => {
      this.path = ['ops', index];
      const [out, ...inputs] = [operation.out, ...operation.in].map((name) => this.find(name));
      work += graph.scope(`op ${index + 1}`, () => recordOperation(graph, operation, inputs, out));
      if (work > MAX_WORK)
        throw new UserError(`The program takes over ${formatCount(MAX_WORK, 'step')}. Make it smaller.`);
      for (const input of inputs) written.demand(input);
      written.add(out);
    });
    return { graph, results };
  }

  private addTensors(dtype: 'float64' | 'float32'): void {
    let elements = 0;
    for (const [name, { shape, values, temporary }] of Object.entries(this.text.tensors)) {
      this.path = ['tensors', name];
      this.limit((elements += sizeOf(shape)));
      if (temporary && values) throw new UserError(`${name} is temporary, so it cannot start with values.`);
      this.named.set(name, temporary ? transient(name, dtype, shape) : persistent(name, dtype, shape, values));
    }
  }

  /** Views may be written in any order, and chains may be long, so parents are found without recursion. */
  private addView(first: string): void {
    const { tensors, views } = this.text;
    this.path = ['views', first];
    if (Object.hasOwn(tensors, first)) throw new UserError(`${first} names both a tensor and a view. Rename one.`);
    const chain = new Set<string>();
    for (let name = first; !this.named.has(name) && Object.hasOwn(views, name); name = views[name].of) {
      if (chain.has(name)) throw new UserError(`${name} is a view of itself. Lead its "of" to a tensor.`);
      chain.add(name);
    }
    for (const name of [...chain].reverse()) {
      this.path = ['views', name];
      const parent = this.find(views[name].of);
      const view = parent.view(stepOf(views[name]), name);
      this.limit(view.size);
      this.named.set(name, view);
    }
  }

  private find(name: string): Tensor {
    const tensor = this.named.get(name);
    if (tensor) return tensor;
    const known = [...Object.keys(this.text.tensors), ...Object.keys(this.text.views)];
    throw new UserError(`No tensor or view is named ${name}.${didYouMean(name, known)}`);
  }

  private limit(elements: number): void {
    if (elements <= MAX_ELEMENTS) return;
    throw new UserError(
      `A program may have ${formatCount(MAX_ELEMENTS, 'element')}, not ${elements}. Use smaller shapes.`,
    );
  }
}

/**
 * js-yaml reads 10,000 operations in 0.06 s, where yaml takes 0.56 s, but it gives no lines. So only a faulty program
 * is read a second time, by yaml.
 */
function readSound(text: string, precision: Precision): TensorProgram | undefined {
  try {
    return new Builder(programSchema.parse(load(text, { maxAliases: 0 }))).build(precision);
  } catch {
    return undefined;
  }
}

/** A tensor program in YAML or JSON as a graph, or else its problems. */
export function readProgram(text: string, precision: Precision = 'float32'): TensorProgram | { problems: Problem[] } {
  if (text.length > MAX_PROGRAM_BYTES) {
    return { problems: [{ line: 1, message: `A program may be ${formatBytes(MAX_PROGRAM_BYTES)} long. Split it.` }] };
  }
  const program = readSound(text, precision);
  if (program) return program;
  const parsed = parseYaml(text, programSchema);
  if (!parsed.ok) return { problems: parsed.problems };
  const builder = new Builder(parsed.value);
  try {
    return builder.build(precision);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [section, key] = builder.path;
    const subject =
      section === 'ops' ? `Operation ${Number(key) + 1}` : `${section === 'views' ? 'View' : 'Tensor'} ${String(key)}`;
    return { problems: [{ line: parsed.lineOf(builder.path), message: `${subject}: ${error.message}` }] };
  }
}
