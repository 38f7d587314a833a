import { ImageResult } from '../../../actions/declare.js';
import type { ScreenshotFacts, ScreenshotOptions } from '../../../audit/screenshot.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import type { HttpReply } from '../../../common/http.js';
import { REPLY_CHARACTERS } from '../../../common/paging.js';
import { type Failure, failureOf } from '../../backend/render-failure.js';
import { sitePath, usualVersion, type Version, type View } from '../../backend/rendering.js';
import type { PageSummary } from '../../model/page-summary.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export interface RenderArguments {
  url: string;
  version?: Version;
  offset?: number;
}

interface Rendered {
  url: string;
  version: Version;
  html: string;
  /** Set when the page sends its visitors on: a path of the site, or a full URL. */
  redirect?: string;
}

/** Automad's message, and where to repair the cause. */
async function failed(
  failure: Failure,
  summary: PageSummary,
  version: Version,
  site: AutomadSite,
): Promise<ToolError> {
  const { explainFailure } = await import('./explain-failure.js');
  const { place, fault } = await explainFailure(failure, summary, version, site);
  const { url, theme, file, line, document, component, field, block_id: block } = place;
  const where = file
    ? [[theme, file].filter(Boolean).join('/'), line && `line ${line}`]
    : [url !== summary.url && url, document, component, field, block && `block ${block}`];
  const message = `${summary.url} answers 500: ${failure.message} (${where.filter(Boolean).join(', ')}).`;
  return new ToolError(
    'VALIDATION',
    [message, fault.rule !== 'site/server-error' && fault.message, fault.hint].filter(Boolean).join(' '),
    place,
  );
}

function redirectOf({ status, location }: HttpReply, { base }: View): string | undefined {
  const target = status >= 300 && status < 400 && location ? URL.parse(location, `${base}/`) : null;
  return target ? (sitePath(base, target) ?? target.href) : undefined;
}

async function withPage<T>(
  args: RenderArguments,
  site: AutomadSite,
  call: Call,
  use: (page: Rendered, view: View) => T | Promise<T>,
): Promise<T> {
  const url = pageUrl(args.url);
  const summary = await site.backend.summary(url);
  if (!summary) throw await noSuchPage(site, url);
  const version = args.version ?? usualVersion(summary);
  if (version === 'published' && !summary.live) {
    throw new ToolError(
      'NOT_FOUND',
      `Visitors get a 404 at ${url}: it, or a page above it, is private or not published. Pass version: "draft".`,
    );
  }
  const view = await site.backend.rendering.open(version, call);
  try {
    const reply = await view.page(url);
    const failure = failureOf(reply);
    if (failure) throw await failed(failure, summary, version, site);
    if (reply.status >= 400)
      throw new ToolError(
        'NETWORK',
        `${url} answers ${reply.status}. Look at the web server's rules, and clear Automad's cache.`,
      );
    return await use({ url, version, html: reply.text, redirect: redirectOf(reply, view) }, view);
  } finally {
    view.close();
  }
}

export interface PageHtml extends Omit<Rendered, 'html'> {
  html?: string;
  /** These two count characters, and are set when more follow. */
  total?: number;
  next?: number;
}

export function pageHtml(args: RenderArguments, site: AutomadSite, call: Call): Promise<PageHtml> {
  const { offset = 0 } = args;
  const end = offset + REPLY_CHARACTERS;
  return withPage(args, site, call, ({ html, ...about }) => ({
    ...about,
    html: about.redirect ? undefined : html.slice(offset, end),
    ...(end < html.length && { total: html.length, next: end }),
  }));
}

export interface PageScreenshot extends ScreenshotFacts {
  url: string;
  version: Version;
}

export function pageScreenshot(
  args: RenderArguments & ScreenshotOptions,
  site: AutomadSite,
  call: Call,
): Promise<ImageResult<PageScreenshot>> {
  return withPage(args, site, call, async ({ url, version, html, redirect }, view) => {
    if (redirect) {
      const advice = redirect.startsWith('/') ? 'Ask for that page.' : 'That is outside the site.';
      throw new ToolError('VALIDATION', `${url} sends its visitors to ${redirect}. ${advice}`);
    }
    const { takeScreenshot } = await import('../../../audit/screenshot.js');
    const subject = { url: view.base + url, html, serve: (address: URL) => view.serve(address) };
    const { about, image } = await takeScreenshot(
      subject,
      { ...args, browserPath: site.settings.browserPath },
      call,
    );
    return new ImageResult({ url, version, ...about }, image);
  });
}
