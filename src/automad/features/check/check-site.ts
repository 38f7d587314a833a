import { setImmediate as breathe } from 'node:timers/promises';
import { Findings, type Report } from '../../../audit/findings.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { sitePath, usualVersion, type Version } from '../../backend/rendering.js';
import { SHARED_FOLDER } from '../../model/media-files.js';
import type { PageSummary } from '../../model/page-summary.js';
import { withoutRedirects } from '../../model/redirects.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { checkLanguages } from '../languages/language-rules.js';
import { redirectRows } from '../redirects/redirect-pages.js';
import { partsShownOn, readPages, readSiteWide } from './content.js';
import { FailureCauses } from './failure-cause.js';
import { Fixes } from './fixes.js';
import { Locator } from './locator.js';
import { listFolders } from './media-folders.js';
import { emptyListsOf } from './page-lists.js';
import { checkPhotos } from './photo-rules.js';
import { checkRendered } from './rendered-rules.js';
import { StoredRules } from './stored-rules.js';
import { Targets } from './targets.js';
import { Themes } from './themes.js';
import { findUnusedMedia } from './unused-media.js';

const PAGES_BETWEEN_PAUSES = 200;
const MOST_NOTES = 10;
const NEED_RENDERING =
  'site/server-error, a11y/* (but alt texts of image blocks), seo/* (but stored links and meta fields) and perf/*';

export interface CheckArguments {
  url?: string;
  version?: Version;
  browser?: boolean;
  /** Renders only these pages, and reads only their images. The other rules still see all. */
  rendered?: ReadonlySet<string>;
  offset?: number;
  limit?: number;
}

export interface SiteReport extends Report {
  checked: { version: Version; pages: number; rendered: number };
  skipped?: string[];
}

export async function checkSite(args: CheckArguments, site: AutomadSite, call: Call): Promise<SiteReport> {
  const { backend } = site;
  const summaries = new Map((await backend.listPages()).map((page) => [page.url as string, page]));
  const url = args.url === undefined ? undefined : pageUrl(args.url);
  const only = url && summaries.get(url);
  if (url && !only) throw await noSuchPage(site, url);
  const version = args.version ?? (only ? usualVersion(only) : 'published');

  const [facts, siteWide, base, addresses] = await Promise.all([
    backend.facts(),
    readSiteWide(backend, version),
    backend.rendering.base(),
    backend.addresses(),
  ]);
  const content = new Map(
    withoutRedirects([...summaries.values()]).map((page) => [page.url as string, page]),
  );
  const pages = await readPages(backend, version, content, url, call);
  const dashboard = sitePath(base, new URL(facts.dashboard || '/dashboard', base));
  const targets = new Targets(backend, summaries, addresses, [facts.feed, dashboard ?? '/dashboard'], call);
  const themes = await new Themes(site, siteWide).load(pages);
  const findings = new Findings();
  const skipped = [...themes.skipped].map(
    (why) => `site/template-error did not run, and findings name no line of the theme. ${why}`,
  );

  const context = { version: await backend.version() };
  const isPage = (path: string): boolean =>
    summaries.has(path) && (version === 'draft' || summaries.get(path)!.live);
  const listed = [...content.values()].filter((page) => isPage(page.url));
  const stored = new StoredRules(site, findings, targets, facts, siteWide, context, listed);
  const isWanted = (page?: PageSummary): boolean => !page || args.rendered?.has(page.url) !== false;
  const toRender = [];
  for (const [index, page] of pages.entries()) {
    if (index % PAGES_BETWEEN_PAUSES === 0) await breathe(undefined, { signal: call.signal });
    if (
      (await stored.checkPage(page)) &&
      isWanted(page.summary) &&
      isPage(page.summary.url) &&
      !page.fields['url'] &&
      !(facts.i18n && page.summary.url === '/')
    )
      toRender.push(page);
    call.progress(index + 1, pages.length, 'Checking stored content');
  }
  const [first] = pages;
  const siteWideParts =
    only && first
      ? partsShownOn(first, siteWide).filter(({ place }) => !place.url)
      : [...siteWide.shared, ...siteWide.components.values()];
  for (const part of siteWideParts) await stored.checkPart(part);
  for (const { fault, place } of only && first ? themes.templateOf(first).errors : themes.errors)
    findings.add(fault, place);
  for (const { fault, place } of emptyListsOf(themes, listed)) findings.add(fault, place);
  for (const { from, to, problem } of redirectRows([...summaries.values()], facts))
    if (problem && (!url || url === from))
      findings.add(
        { rule: 'site/broken-redirect', message: `It redirects to ${to}. ${problem}` },
        { url: from, field: 'url' },
      );
  if (facts.i18n) await checkLanguages(site, pages, findings, call);
  if (!only) stored.checkSiteWideDrafts();
  for (const { file, message } of only ? [] : await backend.unreadableFiles())
    findings.add({ rule: 'site/unreadable-file', message }, { file });

  let rendered = 0;
  try {
    const view = await backend.rendering.open(version, call);
    const check = {
      view,
      findings,
      targets,
      themes,
      siteWide,
      locator: new Locator(themes, siteWide),
      causes: new FailureCauses(themes, siteWide, context, async () =>
        only ? readPages(backend, version, summaries) : pages,
      ),
      browser: args.browser === false ? undefined : { path: site.settings.browserPath },
      reported: stored.reported,
      isPage,
    };
    skipped.push(...(await checkRendered(check, toRender, call).finally(() => view.close())));
    rendered = toRender.length;
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== 'UNSUPPORTED') throw error;
    skipped.unshift(`${NEED_RENDERING} did not run. ${error.message}`);
  }

  const folders = await listFolders(
    pages.map(({ summary }) => summary),
    backend.media,
    call,
  );
  if (only) {
    skipped.push('site/unused-media, site/unreadable-file and seo/duplicate-meta run only without url.');
    const shared = folders.at(-1)!;
    shared.names = shared.names.filter((name) => targets.used.has(SHARED_FOLDER + name));
  } else
    findUnusedMedia(
      { pages, siteWide, addresses, themeText: themes.text(), used: targets.used },
      folders,
      findings,
    );
  const unread = await checkPhotos(
    folders.filter(({ page }) => isWanted(page)),
    backend.media,
    { findings, targets },
    call,
  );
  if (unread.length > 0) skipped.push(`These images could not be read: ${firstFew(unread, 5)!.join(', ')}.`);

  const fixes = new Fixes(findings.entries, pages, siteWide, themes);
  return {
    ...findings.report(args, (entry) => fixes.of(entry)),
    checked: { version, pages: pages.length, rendered },
    skipped: firstFew(skipped, MOST_NOTES),
  };
}
