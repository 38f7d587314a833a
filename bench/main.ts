import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Install, newestInstall, realInstalls, whyNoRealAutomad } from '../test/support/real-automad.js';
import { benchAutomadActions } from './automad-actions.js';
import { benchImport } from './import.js';
import { proveImport } from './import-proof.js';
import { benchInterfaces } from './interfaces.js';
import { benchKrateActions, benchKrateScale } from './krate-actions.js';
import { benchLanguages } from './languages.js';
import { benchLanding } from './landing.js';
import { benchMarkdown } from './markdown.js';
import { benchRenderedCheck } from './rendered-check.js';
import { benchReview } from './review.js';
import { benchScale } from './scale.js';
import { benchSideBySide } from './side-by-side.js';
import { benchStages } from './stages.js';
import { benchSync } from './sync.js';
import { benchStartUp } from './start-up.js';
import { benchTokens } from './tokens.js';
import { benchUpload } from './upload.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pages: { type: 'string', default: '20,200,2000' },
    latency: { type: 'string', default: '0,40' },
    jobs: { type: 'string' },
    runs: { type: 'string', default: '3' },
  },
});
const numbers = (list: string): number[] => list.split(',').map(Number);

function onRealAutomad(bench: (install: Install) => Promise<void>): () => Promise<void> {
  return async () =>
    newestInstall ? bench(newestInstall) : console.log(`\nSkipped a part, because ${whyNoRealAutomad}.`);
}

const PARTS: Record<string, () => Promise<void>> = {
  'start-up': benchStartUp,
  peer: onRealAutomad(async (install) => {
    for (const pages of numbers(values.pages)) {
      for (const latency of numbers(values.latency))
        await benchSideBySide(install, pages, latency, Number(values.runs), values.jobs?.split(','));
    }
  }),
  tokens: onRealAutomad(benchTokens),
  automad: onRealAutomad(benchAutomadActions),
  check: onRealAutomad(benchRenderedCheck),
  landing: onRealAutomad(benchLanding),
  markdown: onRealAutomad(benchMarkdown),
  stages: onRealAutomad(benchStages),
  sync: onRealAutomad(benchSync),
  review: onRealAutomad(benchReview),
  upload: onRealAutomad(benchUpload),
  languages: benchLanguages,
  import: onRealAutomad(benchImport),
  'import-proof': () => proveImport(realInstalls),
  krate: benchKrateActions,
  'krate-scale': benchKrateScale,
  scale: benchScale,
  interfaces: benchInterfaces,
};

const scratch = mkdtempSync(join(tmpdir(), 'sw-bench-'));
process.env['TMPDIR'] = scratch;
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus().length} x ${cpus()[0]?.model}, ${memory} GiB, Node ${process.version}, Automad ${newestInstall?.version ?? 'none'}`,
);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`No part "${name}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  await part();
}
