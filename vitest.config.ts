import { defineConfig } from 'vitest/config';
import { SlowFilesFirst } from './test/support/slow-files-first.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/seed.ts', 'test/support/close-agents.ts'],
    // Loading the server's source again for each file would take longer than most files' tests.
    isolate: false,
    // One more than two cores can keep busy, since some tests wait for time-outs.
    maxWorkers: 3,
    // The tests make much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
    sequence: { sequencer: SlowFilesFirst },
    reporters: ['dot'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
