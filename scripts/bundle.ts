import type { UserConfig } from 'vite';

/** ssh2's optional native parts, which it does without. */
export const OPTIONAL_NATIVE = [/\.node$/, 'cpu-features'];

/** Bundled CommonJS packages expect these. */
export const COMMONJS_GLOBALS = { __dirname: 'import.meta.dirname' };

/** Each bundle carries the licences of the packages in it. */
export const LICENCES = { fileName: 'licences.md' };

/** Bundles `entry` and its packages for plain Node, as one file or as chunks that load on demand. */
export async function bundle(entry: string, outDir: string, fileName: string, split: boolean): Promise<void> {
  const { build } = await import('vite');
  const config: UserConfig = {
    logLevel: 'warn',
    define: COMMONJS_GLOBALS,
    ssr: { noExternal: true },
    build: {
      ssr: entry,
      outDir,
      target: 'node20',
      emptyOutDir: split,
      reportCompressedSize: false,
      license: LICENCES,
      rolldownOptions: {
        external: OPTIONAL_NATIVE,
        output: { entryFileNames: fileName, chunkFileNames: '[name]-[hash].js', codeSplitting: split },
      },
    },
  };
  await build({ ...config, configFile: false });
}
