import type { ImportedFile } from '../../../import/relinker.js';
import { type SavedRules, saveRules, type ServerRule } from '../../../import/server-rules.js';
import type { Entry, Source } from '../../../import/source.js';
import { RECENT } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import { extensionOf, mediaFolder, PHOTO_TYPES } from '../../model/media-files.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';
import { planRedirects } from '../redirects/plan-redirects.js';

export interface RedirectSummary {
  /** The old addresses that lead on by a hidden page. */
  redirects?: number;
  /** Files of rules for the addresses that Automad cannot serve. */
  server_rules?: SavedRules;
}

/** `site` shows the imported pages. What visitors cannot reach gets no redirect, which would give its name away. */
export async function keepOldAddresses(
  site: AutomadSite,
  { losses }: Source,
  urls: Map<Entry, PageUrl>,
  files: Map<Entry, ImportedFile[]>,
): Promise<{ steps: CreateStep[]; summary: RedirectSummary }> {
  const pages = new Map((await site.backend.listPages(RECENT)).map((page) => [page.url, page]));
  const shown = [...urls].filter(([, url]) => pages.get(url)?.live);
  // An address that a page had last comes before one that another had earlier.
  const wanted = [
    ...shown.flatMap(([{ oldUrls }, to]) => oldUrls.slice(0, 1).map((from) => ({ from, to }))),
    ...shown.flatMap(([{ oldUrls }, to]) => oldUrls.slice(1).map((from) => ({ from, to }))),
  ].filter(({ from }) => from !== '/');
  const { steps, made, unserved, skipped } = await planRedirects(site, wanted);
  for (const { from, to, why } of skipped) losses.add('redirect', to, `${from}: ${why}`);

  const uploads = new Map<string, ServerRule>();
  for (const [entry, url] of shown)
    for (const { oldPath: from, name } of files.get(entry) ?? [])
      if (from && !uploads.has(from))
        uploads.set(from, {
          from,
          to: mediaFolder(pages.get(url)) + name,
          withSizes: PHOTO_TYPES.includes(extensionOf(name)),
        });
  return {
    steps: steps.map((step) => ({ ...step, checkedLater: true })),
    summary: {
      redirects: made.length || undefined,
      server_rules: saveRules(site.settings.stateFolder, [...unserved, ...uploads.values()]),
    },
  };
}
