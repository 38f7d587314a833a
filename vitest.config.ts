import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/seed.ts'],
    maxWorkers: 2,
    reporters: ['dot'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
