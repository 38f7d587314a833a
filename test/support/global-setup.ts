import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REAL_KRATE } from '../krate/real-krate.js';
import { realInstalls, whyNoRealAutomad } from './real-automad.js';

export default function setup() {
  if (process.env.AUTOMAD_TEST_REQUIRED && realInstalls.length === 0)
    throw new Error(`AUTOMAD_TEST_REQUIRED is set, but ${whyNoRealAutomad}.`);
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
  console.log(
    realInstalls.length > 0
      ? `Real Automad: ${realInstalls.map((install) => install.version).join(', ')}`
      : `SKIPPED: every test on real Automad, because ${whyNoRealAutomad}.`,
  );
  if (!REAL_KRATE) console.log('SKIPPED: every test on the real Krate compiler, which .ci/run installs.');
  // Everything that the tests, the server and PHP put into the temporary folder goes when the run ends.
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'sw-')));
  Object.assign(process.env, { TMPDIR: scratch, TEMP: scratch });
  return () => rm(scratch, { recursive: true, force: true });
}
