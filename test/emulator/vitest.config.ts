import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/emulator/*.test.ts'],
    setupFiles: 'test/emulator/setup.ts',
    testTimeout: 240_000,
    unstubEnvs: true,
  },
});
