import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'electron-vite';
import { COMMONJS_GLOBALS, KEEP_CONSTANTS, LICENCES, OPTIONAL_NATIVE } from './scripts/bundle';

export default defineConfig({
  main: {
    define: COMMONJS_GLOBALS,
    build: {
      license: LICENCES,
      rolldownOptions: {
        input: { desktop: 'main/desktop/main.ts', service: 'main/desktop/service.ts' },
        external: OPTIONAL_NATIVE,
        output: { chunkFileNames: '[name]-[hash].js', ...KEEP_CONSTANTS },
      },
    },
  },
  preload: {
    // A sandboxed preload script cannot be an ES module.
    build: { rolldownOptions: { input: { preload: 'main/desktop/preload.ts' }, output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'app',
    plugins: [vue()],
    build: {
      minify: true,
      license: LICENCES,
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: 'app/index.html' },
    },
  },
});
