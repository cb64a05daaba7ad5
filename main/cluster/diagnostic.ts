import type { Budget } from './budget';
import type { Location } from './model';

/** Offsets into the text of a file. */
export interface Span extends Location {
  from: number;
  to: number;
}

export interface TextEdit {
  file: string;
  from: number;
  to: number;
  insert: string;
}

export interface Fix {
  title: string;
  edits: TextEdit[];
  /** Whether the intent is certain. Other fixes are offered in the editor, and never applied in bulk. */
  safe: boolean;
}

/** An error: Slurm refuses the file or the node, or a device is silently lost or misassigned. */
export type Severity = 'error' | 'warning' | 'info';

export interface Diagnostic extends Span {
  severity: Severity;
  code: string;
  message: string;
  fix?: Fix;
}

export function safeFix(title: string, ...edits: TextEdit[]): Fix {
  return { title, edits, safe: true };
}

export function offeredFix(title: string, ...edits: TextEdit[]): Fix {
  return { title, edits, safe: false };
}

export function startOf(file: string): Span {
  return { file, line: 1, from: 0, to: 0 };
}

export function placeOf({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** A user's text, cut to a length that suits a message. */
export function excerpt(text: string): string {
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

/** What follows from a fault, as messages end. */
export const NO_SLURMD = 'slurmd will not start';
export const NO_SLURMCTLD = 'slurmctld will not start';

const MAX_PER_CODE = 1000;

/** Collects diagnostics, one for each code and place. */
export class Report {
  private readonly found = new Map<string, Map<string, Diagnostic>>();
  /** How often something was reported, whether or not it was kept. */
  calls = 0;

  /** Lets a check skip costly work whose result would be dropped. */
  isFull(severity: Severity, code: string): boolean {
    return (this.found.get(severity + code)?.size ?? 0) >= MAX_PER_CODE;
  }

  add(severity: Severity, code: string, { file, line, from, to }: Span, message: string, fix?: Fix): void {
    this.calls++;
    const places = this.found.get(severity + code) ?? new Map<string, Diagnostic>();
    this.found.set(severity + code, places);
    const place = `${from} ${file}`;
    if (places.size >= MAX_PER_CODE || places.has(place)) return;
    if (places.size === MAX_PER_CODE - 1) message += ' Further cases of this are not listed.';
    places.set(place, { file, line, severity, code, message, from, to, ...(fix && { fix }) });
  }

  error(code: string, at: Span, message: string, fix?: Fix): void {
    this.add('error', code, at, message, fix);
  }

  warning(code: string, at: Span, message: string, fix?: Fix): void {
    this.add('warning', code, at, message, fix);
  }

  info(code: string, at: Span, message: string, fix?: Fix): void {
    this.add('info', code, at, message, fix);
  }

  /** In the order of `files`, then by position. */
  sorted(files: string[]): Diagnostic[] {
    const order = new Map(files.map((file, index) => [file, index]));
    const rank = ({ file }: Diagnostic): number => order.get(file) ?? files.length;
    return [...this.found.values()]
      .flatMap((places) => [...places.values()])
      .sort((a, b) => rank(a) - rank(b) || a.from - b.from);
  }
}

/** What every check works with. */
export interface Checking {
  files: Record<string, string>;
  release: string;
  report: Report;
  budget: Budget;
}
