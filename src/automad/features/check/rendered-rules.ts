import type { Findings } from '../../../audit/findings.js';
import { type Fault, quoted } from '../../../audit/rules.js';
import { SiteAudit } from '../../../audit/site-audit.js';
import type { Call } from '../../../common/call.js';
import type { HttpReply } from '../../../common/http.js';
import { failureOf } from '../../backend/render-failure.js';
import { sitePath, type View } from '../../backend/rendering.js';
import type { Sample } from './browser-rules.js';
import type { CheckedPage, SiteWide } from './content.js';
import type { FailureCauses } from './failure-cause.js';
import { fetchAhead } from './fetch-ahead.js';
import type { Locator } from './locator.js';
import type { Targets } from './targets.js';
import type { Themes } from './themes.js';

/** axe-core takes too long over a longer page. */
const LONGEST_SAMPLE = 200_000;

export interface RenderedCheck {
  view: View;
  findings: Findings;
  targets: Targets;
  themes: Themes;
  siteWide: SiteWide;
  locator: Locator;
  causes: FailureCauses;
  /** Absent when the check is to run without a browser. */
  browser?: { path: string | undefined };
  /** What the stored rules have said already, with its block. */
  reported: Set<string>;
  /** Whether a path is a page that the view shows. */
  isPage(path: string): boolean;
}

/** Returns why pages were not judged. */
export async function checkRendered(
  check: RenderedCheck,
  pages: CheckedPage[],
  call: Call,
): Promise<string[]> {
  const { view, findings, targets, themes, locator, reported } = check;
  const byUrl = new Map<string, CheckedPage>(pages.map((page) => [page.summary.url, page]));
  const audit = new SiteAudit(
    {
      addressOf: (url) => view.base + url,
      pathOf: (url) => sitePath(view.base, url),
      async judgeTarget(path, use) {
        const fault = await targets.judge(path, use);
        // In a draft, menus list what only editors see.
        return fault && check.isPage(path) ? undefined : fault;
      },
      locate: (fault, url) =>
        reported.has(fault.message)
          ? locator.literalPlaceInTheme(fault, byUrl.get(url)!)
          : locator.placeOf(fault, byUrl.get(url)!),
    },
    findings,
  );

  const render = (urls: string[], doing?: string): AsyncGenerator<[string, HttpReply]> =>
    fetchAhead(urls, (url) => view.page(url), call, doing);
  const samples = new Map<object, Sample>();

  for await (const [url, reply] of render([...byUrl.keys()], 'Rendering pages')) {
    const page = byUrl.get(url)!;
    const failure = failureOf(reply);
    if (failure) {
      const { fault, place } = await check.causes.causeOf(failure, page);
      findings.add(fault, place, url);
    } else if (reply.status >= 400) {
      const hint = "Look at the web server's rules, and clear Automad's cache.";
      findings.add(
        { rule: 'site/server-error', message: `The page answers ${reply.status}.`, hint },
        {},
        url,
      );
    } else if (reply.status < 300) {
      const outline = await audit.add(url, reply.text);
      // The longest page of a template shows the most of its styles.
      const template = themes.templateOf(page);
      if (
        outline &&
        reply.text.length > (samples.get(template)?.html.length ?? 0) &&
        reply.text.length < LONGEST_SAMPLE
      )
        samples.set(template, { page, html: reply.text });
      const text = outline?.templateTag;
      if (!text) continue;
      const fault: Fault = {
        rule: 'site/template-leak',
        message: `Visitors see the tag ${quoted(text)}.`,
        text,
        repair: { asCode: true },
      };
      const place = locator.placeOf(fault, page);
      const cause =
        place.theme && themes.templateOf(page).errors.find((error) => error.fault.rule === fault.rule);
      findings.add(cause ? cause.fault : fault, cause ? cause.place : place, url);
    }
  }

  const linkedInto = audit.unseenTargets().filter((path) => check.isPage(path) && !byUrl.has(path));
  for await (const [url, reply] of render(linkedInto))
    if (reply.status === 200) audit.addAnchors(url, reply.text);
  audit.judgeAnchors();
  if (!check.browser || samples.size === 0) return audit.skipped;
  const { checkInBrowser } = await import('./browser-rules.js');
  return [
    ...audit.skipped,
    ...(await checkInBrowser(check, [...samples.values()], check.browser.path, call)),
  ];
}
