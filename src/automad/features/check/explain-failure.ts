import type { Place } from '../../../audit/findings.js';
import type { Fault } from '../../../audit/rules.js';
import type { Failure } from '../../backend/render-failure.js';
import type { Version } from '../../backend/rendering.js';
import type { PageSummary } from '../../model/page-summary.js';
import type { AutomadSite } from '../../steps/site.js';
import { checkedPage, readSiteWide } from './content.js';
import { Locator } from './locator.js';
import { Themes } from './themes.js';

/** Where to repair one page's 500. Automad names no template when its engine fails on one. */
export async function explainFailure(
  failure: Failure,
  summary: PageSummary,
  version: Version,
  site: AutomadSite,
): Promise<{ place: Place; cause?: Fault }> {
  const [document, siteWide] = await Promise.all([
    site.backend.read(summary.url),
    readSiteWide(site.backend, version),
  ]);
  const page = checkedPage(summary, document ?? { fields: {} }, version);
  const locator = new Locator(await new Themes(site, siteWide).load([page]), siteWide, {
    version: await site.backend.version(),
  });
  const cause = failure.file ? undefined : locator.causeOf(failure, page);
  return { place: cause?.place ?? locator.placeOfFailure(failure, page), cause: cause?.fault };
}
