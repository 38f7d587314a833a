import { setImmediate as breathe } from 'node:timers/promises';
import { Findings } from '../../../audit/findings.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import { openView, sitePath, usualVersion } from './open-view.js';
import type { Version } from '../../backend/rendering.js';
import type { AutomadSite } from '../../steps/site.js';
import { textOf } from '../../model/document.js';
import { FolderStore } from '../../backend/folder/folder-backend.js';
import { readConfig } from '../../backend/folder/installation.js';
import { checkedPage, partsShownOn, readSiteWide } from './content.js';
import { Locator } from './locator.js';
import { checkRendered } from './rendered-rules.js';
import { siteFiles } from './site-files.js';
import { StoredRules } from './stored-rules.js';
import { Targets } from './targets.js';
import { Themes } from './themes.js';
import { findUnreadableFiles } from '../../backend/folder/unreadable-files.js';
import { findUnusedMedia } from './unused-media.js';

const PAGES_BETWEEN_PAUSES = 200;
const MOST_NOTES = 10;
const NEED_RENDERING =
  'site/server-error, a11y/* (but alt texts of image blocks), seo/* (but stored links and meta fields) and perf/*';

export interface CheckArguments {
  url?: string;
  version?: Version;
  offset?: number;
  limit?: number;
}

/** Progress has to grow through the whole call, so each phase counts on from the one before. */
function phase(call: Call, index: number, pages: number): Call {
  const span = pages + 1;
  return {
    signal: call.signal,
    progress: (done, _total, message) => call.progress(index * span + done, 4 * span, message),
  };
}

export async function checkSite(args: CheckArguments, site: AutomadSite, call: Call): Promise<object> {
  const { store } = site;
  const summaries = new Map((await store.listPages()).map((page) => [page.url as string, page]));
  const url = args.url === undefined ? undefined : pageUrl(args.url);
  const only = url && summaries.get(url);
  if (url && !only) throw await noSuchPage(site, url);
  const version = args.version ?? (only ? usualVersion(only) : 'published');
  const count = only ? 1 : summaries.size;

  const [facts, siteWide, files] = await Promise.all([
    store.facts(),
    readSiteWide(store, version),
    siteFiles(site, call),
  ]);
  const documents = await store.readPages(url && [url], phase(call, 0, count));
  const pages = documents.flatMap((document) => {
    const summary = summaries.get(document.url);
    return summary ? checkedPage(summary, document, version) : [];
  });
  const feed = (store instanceof FolderStore && textOf(readConfig(store.root)['AM_FEED_URL'])) || '/feed';
  const dashboard = sitePath(files.base, new URL(facts.dashboard || '/dashboard', files.base));
  const targets = new Targets(summaries, files, [feed, dashboard ?? '/dashboard']);
  const themes = await new Themes(site, siteWide).load(pages);
  const findings = new Findings();
  const skipped = [...themes.skipped].map(
    (why) => `site/template-error did not run, and findings name no line of the theme. ${why}`,
  );

  const stored = new StoredRules(site, findings, targets, facts, siteWide);
  const isPage = (path: string): boolean =>
    summaries.has(path) && (version === 'draft' || summaries.get(path)!.live);
  const toRender = [];
  for (const [index, page] of pages.entries()) {
    if (index % PAGES_BETWEEN_PAUSES === 0) await breathe(undefined, { signal: call.signal });
    if ((await stored.checkPage(page)) && isPage(page.summary.url) && !page.fields['url'])
      toRender.push(page);
    phase(call, 1, count).progress(index + 1, count, 'Checking stored content');
  }
  const [first] = pages;
  const siteWideParts =
    only && first
      ? partsShownOn(first, siteWide).filter(({ place }) => !place.url)
      : [...siteWide.shared, ...siteWide.components.values()];
  for (const part of siteWideParts) await stored.checkPart(part);
  for (const { fault, place } of only && first ? themes.templateOf(first).errors : themes.errors)
    findings.add(fault, place);
  if (!only) stored.checkSiteWideDrafts();
  if (!only && store instanceof FolderStore)
    findUnreadableFiles(store.tree, [...summaries.values()], findings);

  let rendered = 0;
  try {
    const view = await openView(site, version, call);
    const check = {
      view,
      findings,
      targets,
      themes,
      locator: new Locator(themes, siteWide),
      reported: stored.reported,
      isPage,
    };
    skipped.push(
      ...(await checkRendered(check, toRender, phase(call, 2, count)).finally(() => view.close())),
    );
    rendered = toRender.length;
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== 'UNSUPPORTED') throw error;
    skipped.unshift(`${NEED_RENDERING} did not run. ${error.message}`);
  }

  if (only)
    skipped.push('site/unused-media, site/unreadable-file and seo/duplicate-meta run only without url.');
  else
    await findUnusedMedia(
      { pages, siteWide, themeText: themes.text(), used: targets.used },
      files,
      findings,
      phase(call, 3, count),
    );
  return {
    ...findings.report(args),
    checked: { version, pages: pages.length, rendered },
    skipped: firstFew(skipped, MOST_NOTES),
  };
}
