import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { newestInstall } from '../support/real-automad.js';
import { JOBS, startJobs } from './ten-jobs.js';

describe.skipIf(!newestInstall).each(['api', 'folder'] as const)(
  "ten jobs on Automad's sample site, through the %s store",
  (store) => {
    let jobs: Awaited<ReturnType<typeof startJobs>>;
    beforeAll(async () => {
      jobs = await startJobs(newestInstall!, store);
    });
    afterAll(() => jobs.close());

    it.each(Object.keys(JOBS))('%s', async (name) => {
      expect((await jobs.run(name)).calls).toBeLessThanOrEqual(10);
    });
  },
);
