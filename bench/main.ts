import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Install, newestInstall, realInstalls, whyNoRealAutomad } from '../test/support/real-automad.js';
import { benchAutomadActions } from './automad-actions.js';
import { timed } from './figures.js';
import { benchImport } from './import.js';
import { benchImportAgainstPeer } from './import-peer.js';
import { proveImport } from './import-proof.js';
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
    rounds: { type: 'string', default: '1' },
    rows: { type: 'string', default: '15' },
    seed: { type: 'string', default: '2027' },
    'peer-posts': { type: 'string', default: '10' },
  },
});
const numbers = (list: string): number[] => list.split(',').map(Number);
const scriptOptions = { rounds: Number(values.rounds), rows: Number(values.rows), seed: Number(values.seed) };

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
  automad: onRealAutomad((install) => benchAutomadActions(install, scriptOptions)),
  check: onRealAutomad(benchRenderedCheck),
  landing: onRealAutomad(benchLanding),
  markdown: onRealAutomad(benchMarkdown),
  stages: onRealAutomad(benchStages),
  sync: onRealAutomad(benchSync),
  review: onRealAutomad(benchReview),
  upload: onRealAutomad(benchUpload),
  languages: benchLanguages,
  import: onRealAutomad(benchImport),
  'import-peer': onRealAutomad((install) => benchImportAgainstPeer(install, Number(values['peer-posts']))),
  'import-proof': () => proveImport(realInstalls),
  krate: () => benchKrateActions(scriptOptions),
  'krate-scale': benchKrateScale,
  scale: benchScale,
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
  const { ms } = await timed(part);
  console.error(`\n(${name} took ${Math.round(ms / 1000)} s)`);
}
