import type { Findings } from '../../../audit/findings.js';
import { type Fault, quoted } from '../../../audit/rules.js';
import { SiteAudit } from '../../../audit/site-audit.js';
import type { Call } from '../../../common/call.js';
import type { HttpReply } from '../../../common/http.js';
import { failureOf } from '../../backend/render-failure.js';
import { sitePath, type View } from '../../backend/rendering.js';
import type { CheckedPage } from './content.js';
import { fetchAhead } from './fetch-ahead.js';
import type { Locator } from './locator.js';
import type { Targets } from './targets.js';
import type { Themes } from './themes.js';

export interface RenderedCheck {
  view: View;
  findings: Findings;
  targets: Targets;
  themes: Themes;
  locator: Locator;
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

  const render = (urls: string[], progress: Call['progress']): AsyncGenerator<[string, HttpReply]> =>
    fetchAhead(urls, (url) => view.page(url), { ...call, progress });

  for await (const [url, reply] of render([...byUrl.keys()], (done, total) =>
    call.progress(done, total, 'Rendering pages'),
  )) {
    const page = byUrl.get(url)!;
    const failure = failureOf(reply);
    if (failure) {
      const fault: Fault = { rule: 'site/server-error', message: `Automad answers 500: ${failure.message}` };
      const cause = locator.causeOf(failure, page);
      findings.add(cause?.fault ?? fault, cause?.place ?? locator.placeOfFailure(failure, page), url);
    } else if (reply.status >= 400) {
      const hint = "Look at the web server's rules, and clear Automad's cache.";
      findings.add(
        { rule: 'site/server-error', message: `The page answers ${reply.status}.`, hint },
        {},
        url,
      );
    } else if (reply.status < 300) {
      const text = (await audit.add(url, reply.text))?.templateTag;
      if (!text) continue;
      const fault: Fault = {
        rule: 'site/template-leak',
        message: `Visitors see the tag ${quoted(text)}.`,
        text,
      };
      const place = locator.placeOf(fault, page);
      const cause =
        place.theme && themes.templateOf(page).errors.find((error) => error.fault.rule === fault.rule);
      findings.add(cause ? cause.fault : fault, cause ? cause.place : place, url);
    }
  }

  const linkedInto = audit.unseenTargets().filter((path) => check.isPage(path) && !byUrl.has(path));
  for await (const [url, reply] of render(linkedInto, () => {}))
    if (reply.status === 200) audit.addAnchors(url, reply.text);
  audit.judgeAnchors();
  return audit.skipped;
}
