import { type ReadOptions, analyse } from './analyse';
import type { Diagnostic, TextEdit } from './diagnostic';
import { isInside } from './folder';
import type { ConfigFiles } from './model';
import { applyEdits } from './syntax/edit';

const MAX_ROUNDS = 50;

export interface Fixed {
  files: ConfigFiles;
  fixed: Diagnostic[];
  remaining: Diagnostic[];
}

function touches(a: TextEdit, b: TextEdit): boolean {
  // Two insertions at one place could each add the same key.
  return a.file === b.file && (a.from === b.from || (a.from < b.to && b.from < a.to));
}

/** Applies every safe fix. Fixes that touch wait for the next round, in which the files are checked afresh. */
export function fixAll(original: ConfigFiles, options?: ReadOptions): Fixed {
  const fixed: Diagnostic[] = [];
  let files = original;
  for (let round = 0; ; round++) {
    const { diagnostics } = analyse(files, options);
    const edits: TextEdit[] = [];
    for (const diagnostic of round < MAX_ROUNDS ? diagnostics : []) {
      const own = diagnostic.fix?.safe ? diagnostic.fix.edits : [];
      if (own.length === 0 || own.some((edit) => !isInside(edit.file) || edits.some((other) => touches(edit, other))))
        continue;
      edits.push(...own);
      fixed.push(diagnostic);
    }
    if (edits.length === 0) return { files, fixed, remaining: diagnostics };
    files = applyEdits(files, edits);
  }
}

export function changedFiles(before: ConfigFiles, after: ConfigFiles): ConfigFiles {
  return Object.fromEntries(Object.entries(after).filter(([name, text]) => text !== before[name]));
}
