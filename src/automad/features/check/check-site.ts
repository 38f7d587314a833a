import { setImmediate as breathe } from 'node:timers/promises';
import { Findings, type Report } from '../../../audit/findings.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { sitePath, usualVersion, type Version } from '../../backend/rendering.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { checkedPage, partsShownOn, readSiteWide } from './content.js';
import { Locator } from './locator.js';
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
  const documents = await backend.readPages(url && [url], call);
  const pages = documents.flatMap((document) => {
    const summary = summaries.get(document.url);
    return summary ? checkedPage(summary, document, version) : [];
  });
  const dashboard = sitePath(base, new URL(facts.dashboard || '/dashboard', base));
  const targets = new Targets(backend, summaries, addresses, [facts.feed, dashboard ?? '/dashboard'], call);
  const themes = await new Themes(site, siteWide).load(pages);
  const findings = new Findings();
  const skipped = [...themes.skipped].map(
    (why) => `site/template-error did not run, and findings name no line of the theme. ${why}`,
  );

  const context = { version: await backend.version() };
  const stored = new StoredRules(site, findings, targets, facts, siteWide, context);
  const isPage = (path: string): boolean =>
    summaries.has(path) && (version === 'draft' || summaries.get(path)!.live);
  const toRender = [];
  for (const [index, page] of pages.entries()) {
    if (index % PAGES_BETWEEN_PAUSES === 0) await breathe(undefined, { signal: call.signal });
    if ((await stored.checkPage(page)) && isPage(page.summary.url) && !page.fields['url'])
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
      locator: new Locator(themes, siteWide, context),
      reported: stored.reported,
      isPage,
    };
    skipped.push(...(await checkRendered(check, toRender, call).finally(() => view.close())));
    rendered = toRender.length;
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== 'UNSUPPORTED') throw error;
    skipped.unshift(`${NEED_RENDERING} did not run. ${error.message}`);
  }

  if (only)
    skipped.push('site/unused-media, site/unreadable-file and seo/duplicate-meta run only without url.');
  else
    await findUnusedMedia(
      { pages, siteWide, addresses, themeText: themes.text(), used: targets.used },
      backend.media,
      findings,
      call,
    );
  return {
    ...findings.report(args),
    checked: { version, pages: pages.length, rendered },
    skipped: firstFew(skipped, MOST_NOTES),
  };
}
