import type { Failure } from '../../backend/render-failure.js';
import type { Version } from '../../backend/rendering.js';
import type { PageSummary } from '../../model/page-summary.js';
import type { AutomadSite } from '../../steps/site.js';
import { type CheckedPage, checkedPage, readPages, readSiteWide } from './content.js';
import { FailureCauses } from './failure-cause.js';
import type { Placed } from './stored-rules.js';
import { Themes } from './themes.js';

/** Where to repair one page's 500. Automad names no template when its engine fails on one. */
export async function explainFailure(
  failure: Failure,
  summary: PageSummary,
  version: Version,
  site: AutomadSite,
): Promise<Placed> {
  const [document, siteWide] = await Promise.all([
    site.backend.read(summary.url),
    readSiteWide(site.backend, version),
  ]);
  const page = checkedPage(summary, document ?? { fields: {} }, version);
  const themes = await new Themes(site, siteWide).load([page]);
  const context = { version: await site.backend.version() };
  const allPages = async (): Promise<CheckedPage[]> =>
    readPages(site.backend, version, new Map((await site.backend.listPages()).map((one) => [one.url, one])));
  return new FailureCauses(themes, siteWide, context, allPages).causeOf(failure, page);
}
