import type { Pair, Statement } from './lexer';

/**
 * A NodeName line that differs from an earlier one only in its names. Large sites have tens of thousands, so its other
 * pairs are made only when something asks for them.
 */
export class Repeat implements Statement {
  readonly file: string;
  readonly line: number;
  readonly from: number;
  readonly to: number;
  private made: Pair[] | undefined;

  constructor(
    private readonly text: string,
    readonly head: Pair,
    readonly end: number,
    readonly original: Statement,
  ) {
    ({ file: this.file, line: this.line, from: this.from } = head);
    this.to = original.to + head.to - original.head!.to;
  }

  get pairs(): Pair[] {
    const { file, line, original } = this;
    const shift = this.to - original.to;
    return (this.made ??= original.pairs.map(({ from, to, key, value, keyTo, valueFrom }, index) => {
      if (index === 0) return this.head;
      // The keys of a faulty line are checked again, so they must be as written.
      if (!original.isSound) key = this.text.slice(from, keyTo);
      return {
        file,
        line,
        from: from + shift,
        to: to + shift,
        key,
        value,
        keyTo: keyTo + shift,
        valueFrom: valueFrom + shift,
      };
    }));
  }
}
