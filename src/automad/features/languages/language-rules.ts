import type { Findings } from '../../../audit/findings.js';
import { quoted } from '../../../audit/rules.js';
import type { Call } from '../../../common/call.js';
import { pathOf } from '../../content/references/addresses.js';
import { referencesInField } from '../../content/references/references.js';
import { type Fields, type PageUrl, textOf } from '../../model/document.js';
import { SOURCE_FIELD } from '../../model/field-kinds.js';
import type { PageSummary } from '../../model/page-summary.js';
import { depthOf, lastSegment } from '../../model/page-urls.js';
import type { AutomadSite } from '../../steps/site.js';
import { homeOf, type Language, languageHomes, readLanguage } from './language.js';
import { type Update, updatesOf } from './translation.js';

interface CheckedPage {
  summary: PageSummary;
  fields: Fields;
}

function staleness({ passages, differs, needsHand }: Update): string | undefined {
  const due = new Set(passages.flatMap(({ status, text }) => (status === 'current' ? [] : text))).size;
  if (due > 0)
    return `${due} ${due === 1 ? 'passage is' : 'passages are'} not translated, or changed in the source.`;
  return differs || needsHand ? 'The structure, settings or links of its source have changed.' : undefined;
}

function checkStaleness(language: Language, isChecked: (url: string) => boolean, findings: Findings): void {
  const { pages, components } = updatesOf(language);
  const rule = 'site/stale-translation';
  for (const update of pages) {
    const { source, summary, target } = update.pair;
    const message = target
      ? staleness(update)
      : summary.live && `It has no translation into ${language.code}.`;
    const url = (target ?? source).ref;
    if (message && isChecked(url)) findings.add({ rule, message }, { url });
  }
  for (const [source, url] of language.orphans) {
    const hint = `Delete it too, or keep it by clearing its field ${SOURCE_FIELD}.`;
    if (isChecked(url)) findings.add({ rule, message: `Its source ${source} is gone.`, hint }, { url });
  }
  const message = staleness(components);
  if (message && isChecked(language.home))
    findings.add({ rule, message: `In ${language.code}: ${message}` }, { document: 'components' });
}

/** The rules for a site with language routing. */
export async function checkLanguages(
  site: AutomadSite,
  checked: CheckedPage[],
  findings: Findings,
  call: Call,
): Promise<void> {
  const listing = await site.backend.listPages({ recent: true });
  const pages = new Map(listing.map((page) => [page.url as string, page]));
  const homes = languageHomes(listing);
  const urls = new Set(checked.map(({ summary }) => summary.url as string));
  /** By a language's home page and the URL of a page in another. */
  const counterparts = new Map<string, PageUrl>();
  for (const home of homes) {
    const named = textOf((await site.backend.read(home))?.fields[SOURCE_FIELD]);
    if (named === home || !homes.includes(named as PageUrl)) continue;
    const language = await readLanguage(site, lastSegment(home), call);
    checkStaleness(language, (url) => urls.has(url), findings);
    for (const { source, target } of language.pairs)
      if (target)
        counterparts.set(home + source.ref, target.ref).set(language.sourceHome + target.ref, source.ref);
  }

  const addresses = await site.backend.addresses();
  for (const { summary, fields } of checked) {
    const own = homeOf(summary.url);
    for (const [field, value] of homes.includes(own) ? Object.entries(fields) : []) {
      for (const reference of field === SOURCE_FIELD ? [] : referencesInField(field, value)) {
        const path = pathOf(reference, summary, addresses) ?? '';
        const to = pages.get(path)?.redirect ?? path;
        const there = homeOf(to);
        const counterpart = counterparts.get(own + to);
        // A link to another language's home page, or to this page's own translation, is a switcher.
        const isSwitch = reference.kind === 'link' && (depthOf(to) === 1 || counterpart === summary.url);
        if (!pages.has(to) || there === own || !homes.includes(there) || isSwitch) continue;
        findings.add(
          {
            rule: 'site/cross-language-link',
            message: `${quoted(reference.target)} leads from ${lastSegment(own)} to ${lastSegment(there)}.`,
            repair: counterpart && {
              target: { from: reference.target, to: counterpart + reference.target.replace(/^[^?#]*/, '') },
            },
          },
          { url: summary.url, field, block_id: reference.blockId },
        );
      }
    }
  }
}
