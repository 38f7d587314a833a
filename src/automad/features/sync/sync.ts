import type { AtomicPlan, Planning, Step } from '../../../changes/plan.js';
import { StageLog } from '../../../changes/stage.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { pathsIn, type SiteAddresses } from '../../content/references/addresses.js';
import { hidesPublished, knownVersions, type PageUrl, versionsOf } from '../../model/document.js';
import { SHARED_FOLDER } from '../../model/media-files.js';
import { namedPages } from '../../steps/exposure.js';
import { storableName } from '../../steps/move-consequences.js';
import { noSuchPage, openDocument, pageUrl } from '../../steps/open-document.js';
import { recordId, type RecordStep } from '../../steps/records.js';
import type { AutomadSite } from '../../steps/site.js';
import { sameVersions } from '../stages/merge-versions.js';
import { type Effects, effectsOf, outcomeOf } from '../stages/outcome.js';
import { releaseSteps } from '../stages/release-steps.js';
import { StagedSite } from '../stages/staged-site.js';
import { Arbiter, type Winner } from './arbiter.js';
import { baselineBytes, baselineName, type SyncHistory, syncHistory } from './baseline.js';
import { FileHashes } from './file-hashes.js';
import { FileMerge, type FileSource } from './merge-files.js';
import { mergeSites, type SiteMerge } from './merge-sites.js';
import { type Copies, Pairing } from './pairing.js';
import { refuseExposure } from './reach.js';
import { showMerge } from './show-merge.js';
import { readCopy, SITE_WIDE, siteKey } from './site-copy.js';
import { isPlainBackup, openSource, readSource, refuseBroken } from './source.js';
import { missingParts, returningPages } from './warnings.js';

const HASHES = 'file-hashes-1.json';
const MOST_HASHES = 50_000;

export interface SyncArguments {
  from: string;
  url?: string;
  prefer?: Winner;
}

export interface SyncFacts extends Effects {
  /** The conflicts that `prefer` has decided. */
  settled?: string[];
  /** The pages that a restored backup lacks. They stay. */
  not_in_backup?: string[];
  changed?: false;
  /** The source's documents of which only the draft could be read. */
  published_hidden?: string[];
  warnings?: string[];
}

export interface SyncReply extends SyncFacts {
  ok: true;
  from: string;
}

function fileSourceOf({ backend, records }: AutomadSite): FileSource {
  const known = JSON.parse(records.get(HASHES)?.toString() ?? '{}');
  return { media: backend.media, hashes: new FileHashes(backend.media, known) };
}

/** The hashes only spare downloads, so they belong to no change. */
function keepHashes({ records }: AutomadSite, { known, used }: FileHashes): void {
  if (Object.keys(used).every((key) => key in known)) return;
  const entries = [...Object.entries(known).filter(([key]) => !(key in used)), ...Object.entries(used)];
  records.set(HASHES, Buffer.from(JSON.stringify(Object.fromEntries(entries.slice(-MOST_HASHES)))));
}

/** With `url`, only the shared files that those pages use take part. */
function sharedFilter({ home, pages }: Pairing, addresses: SiteAddresses): (name: string) => boolean {
  if (home.isInScope) return () => true;
  const used = new Set(
    pages.flatMap(({ source, isInScope }) =>
      source && isInScope
        ? knownVersions(source.versions).flatMap((one) => pathsIn(one, source, addresses))
        : [],
    ),
  );
  return (name) => used.has(SHARED_FOLDER + name.normalize());
}

function hiddenIn(pairing: Pairing): string[] | undefined {
  const { source } = pairing.copies;
  return firstFew([
    ...pairing.pages.flatMap((page) =>
      page.isInScope && page.source && hidesPublished(page.source.versions) ? page.source.url : [],
    ),
    ...SITE_WIDE.filter((ref) => pairing.home.isInScope && hidesPublished(source.siteWide[ref]!)),
  ]);
}

function onlyOnTarget({ pages }: Pairing): string[] | undefined {
  return firstFew(
    pages.flatMap(({ isInScope, source, target }) => (isInScope && target && !source ? target.url : [])),
  );
}

/** An error says which of the two sites it is about. */
function about<T>(from: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof ToolError
      ? new ToolError(error.code, `Reading ${from}: ${error.message}`, error.details)
      : error;
  });
}

interface Comparison {
  pairing: Pairing;
  merge: SiteMerge;
  arbiter: Arbiter;
  warnings: string[];
  history: SyncHistory;
  sourceKey: string;
  restores: boolean;
}

async function compareSites(
  { from, url = '/', prefer }: SyncArguments,
  target: AutomadSite,
  planning: Planning,
): Promise<Comparison> {
  const opened = openSource(target, from);
  const sites = { source: opened.site, target };
  const keys = { source: siteKey(sites.source), target: siteKey(target) };
  const [source, targetCopy] = await Promise.all([
    about(from, readSource(opened, planning)),
    readCopy(target, planning),
  ]);
  // A live site serves its shared data from a cache, which a write must not build on.
  if (target.writing && !sameVersions(source.siteWide.shared!, targetCopy.siteWide.shared!))
    targetCopy.siteWide.shared = versionsOf(await openDocument(target, 'shared'));
  const scope: PageUrl = pageUrl(url);
  if (![source, targetCopy].some(({ pages }) => pages.some((page) => page.url === scope)))
    throw await noSuchPage(sites.source, scope);
  const both = await Promise.all([sites.source.backend.addresses(), target.backend.addresses()]);
  const addresses = {
    roots: both.flatMap(({ roots }) => roots),
    fileTypes: both.flatMap(({ fileTypes }) => fileTypes),
  };

  const { latest, ...history } = syncHistory(
    { key: keys.source, records: sites.source.records },
    { key: keys.target, records: target.records },
  );
  // A backup that nobody has edited has no changes to bring, and can only be meant to restore.
  const restores =
    (latest?.by !== 'sync' || prefer === 'source') && (await isPlainBackup(opened, keys.target));
  const copies: Copies = { base: restores ? undefined : latest, source, target: targetCopy };
  const pairing = new Pairing(copies, keys, scope, addresses);
  const files = { source: fileSourceOf(sites.source), target: fileSourceOf(target) };
  const fileMerge = new FileMerge(pairing, files);
  await fileMerge.read(sharedFilter(pairing, addresses), planning);
  if (planning.writing)
    for (const side of ['source', 'target'] as const) keepHashes(sites[side], files[side].hashes);

  const arbiter = new Arbiter(prefer);
  const storable = (name: string): string => storableName(target.backend, name);
  const merge = mergeSites(pairing, fileMerge, { arbiter, storable, keys });
  if (merge.baseline) await about(from, refuseBroken(opened));
  arbiter.refuseUnsettled(restores ? 'restore' : copies.base ? 'merge' : 'first');
  // The last baseline still holds after a restore, and one made for a branch would forget all other pages.
  if (restores && latest && (latest.by === 'backup' || !pairing.home.isInScope)) merge.baseline = undefined;
  return {
    pairing,
    merge,
    arbiter,
    warnings: fileMerge.warnings,
    history,
    sourceKey: keys.source,
    restores,
  };
}

export async function planSync(
  args: SyncArguments,
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<Step, SyncReply, SyncFacts>> {
  const { from, url = '/', prefer } = args;
  const log = new StageLog(site.ledger.journal, 'y');
  const staged = await StagedSite.open(site, log, planning.blobs, { age: 'fresh' });
  try {
    const { pairing, merge, arbiter, warnings, history, sourceKey, restores } = await compareSites(
      args,
      staged.base,
      planning,
    );
    await showMerge(staged, pairing, merge);
    if (merge.baseline) {
      const name = baselineName('sync', sourceKey);
      const time = Math.max(planning.now.getTime(), history.lastTime + 1);
      const after = planning.blobs.add(
        baselineBytes({ time, seen: history.seen, by: restores ? 'backup' : 'sync', ...merge.baseline }),
      );
      const step: RecordStep = {
        kind: 'record',
        name,
        about: `The state of the sync from ${from}`,
        before: recordId(site.records, name),
        after,
      };
      await staged.show(step);
    }
    const foresight = await releaseSteps(staged, planning);
    const outcome = await outcomeOf(staged);
    refuseExposure(merge.tree.layout, outcome);
    const missing = await missingParts(staged);
    const facts: SyncFacts = {
      changed: foresight.steps.some(({ kind }) => kind !== 'record') ? undefined : false,
      ...effectsOf(outcome),
      settled: arbiter.places,
      not_in_backup: restores ? onlyOnTarget(pairing) : undefined,
      published_hidden: hiddenIn(pairing),
      warnings: firstFew([...missing, ...warnings], 10),
    };
    const returning = restores ? [] : await returningPages(site, outcome);
    const asks = [
      ...missing,
      returning.length > 0 &&
        `Visitors get ${namedPages(returning)}, although this site's trash holds a page of the same title.`,
      // Someone who means to push a working copy would otherwise publish what was deleted on purpose.
      restores &&
        facts.becomes_public &&
        `${from} is an unedited backup, so visitors get ${facts.becomes_public.join(', ')} back.`,
      prefer === 'source' &&
        facts.settled &&
        `The source overwrites this site at: ${facts.settled.join('; ')}.`,
      outcome.files.some(({ does }) => does === 'delete' || does === 'replace') &&
        'Files are replaced or deleted.',
    ];
    return {
      summary: `Sync ${url === '/' ? '' : `${url} `}from ${from}`,
      target: url,
      preview: facts,
      steps: foresight.steps,
      foresight: {
        ...foresight,
        consequences: [...foresight.consequences, ...asks.flatMap((one) => (one ? { asks: one } : []))],
      },
      reply: () => ({ ok: true, from, ...facts }),
    };
  } finally {
    staged.close();
  }
}
