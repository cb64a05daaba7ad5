import { defineConfig } from '@playwright/test';

export default defineConfig({
  projects: ['e2e', 'install'].map((name) => ({ name, testDir: `test/${name}` })),
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
