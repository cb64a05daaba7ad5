import { extname } from 'node:path';
import type { UserConfig } from 'vite';

/** ssh2's optional native parts, which it does without. */
export const OPTIONAL_NATIVE = [/\.node$/, 'cpu-features'];

/** Bundled CommonJS packages expect these. */
export const COMMONJS_GLOBALS = { __dirname: 'import.meta.dirname' };

/** V8 folds a module's constants into hot loops, but not the variables that a bundler would turn them into. */
export const KEEP_CONSTANTS = { topLevelVar: false };

/** Each bundle carries the licences of the packages in it. */
export const LICENCES = { fileName: 'licences.md' };

/**
 * Bundles sources with their packages for plain Node, as one file or as chunks that load on demand. `entries` gives the
 * source of each file name, such as "worker.mjs", whose extension the chunks take too.
 */
export async function bundle(entries: Record<string, string>, outDir: string, split: boolean): Promise<void> {
  const { build } = await import('vite');
  const chunkFileNames = `[name]-[hash]${extname(Object.keys(entries)[0])}`;
  const config: UserConfig = {
    logLevel: 'warn',
    define: COMMONJS_GLOBALS,
    ssr: { noExternal: true },
    build: {
      ssr: true,
      outDir,
      target: 'node20',
      emptyOutDir: split,
      reportCompressedSize: false,
      license: LICENCES,
      rolldownOptions: {
        external: OPTIONAL_NATIVE,
        input: entries,
        output: { entryFileNames: '[name]', chunkFileNames, codeSplitting: split, ...KEEP_CONSTANTS },
      },
    },
  };
  await build({ ...config, configFile: false });
}
