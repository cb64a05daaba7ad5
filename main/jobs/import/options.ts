import type { Option } from './header';

/** The options of one component. Those that are understood are taken out, and the rest are kept as they are. */
export class OptionSet {
  /** As in sbatch, the last of a name wins. */
  private readonly values: Map<string, string | undefined>;

  constructor(options: Option[]) {
    this.values = new Map(options.map(({ name, value }) => [name, value]));
  }

  /** What `read` makes of the option's value. When that is undefined, the option stays. */
  take<Value>(name: string, read: (value: string) => Value | undefined): Value | undefined {
    if (!this.values.has(name)) return undefined;
    const result = read(this.values.get(name) ?? '');
    if (result !== undefined) this.values.delete(name);
    return result;
  }

  count(name: string): number | undefined {
    return this.take(name, (value) => (/^[1-9]\d{0,5}$/.test(value) ? Number(value) : undefined));
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** The number that the option's value begins with. The option stays. */
  peek(name: string): number | undefined {
    return Number(/^[1-9]\d{0,5}(?!\d)/.exec(this.values.get(name) ?? '')?.[0]) || undefined;
  }

  keep(name: string, value: string): void {
    this.values.set(name, value);
  }

  rest(): string[] {
    return [...this.values].map(([name, value]) => (value === undefined ? `--${name}` : `--${name}=${value}`));
  }
}
