import type { AtomicPlan, Planning, Step } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import { textOf } from '../../model/document.js';
import { lastSegment } from '../../model/page-urls.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import type { AutomadSite } from '../../steps/site.js';
import { redirectFacts, type RedirectFacts } from '../redirects/with-redirects.js';
import { languageCode, languageHomes, readLanguage } from './language.js';
import { usesByText } from './list-passages.js';
import { startRouting } from './start-routing.js';
import { updatesOf } from './translation.js';
import { writesFor } from './write-translation.js';

export interface AddedLanguage extends Pick<RedirectFacts, 'not_redirected'> {
  url: string;
  from: string;
  /** How many were copied as drafts, and how many passages they have. */
  pages: number;
  passages: number;
  redirects?: number;
  note: string;
}

function refuseClash(code: string, others: string[]): void {
  if (others.includes(code))
    throw new ToolError(
      'CONFLICT',
      `The site has the language ${code} already. site.translations tells what it lacks.`,
    );
  // Automad tells a page's language by how its path starts.
  const similar = others.find((other) => other.startsWith(code) || code.startsWith(other));
  if (similar)
    throw new ToolError(
      'CONFLICT',
      `Automad would mix ${code} and ${similar} in its page lists, since one starts with the other. Give both a region, as in pt-pt and pt-br.`,
    );
}

export async function planAddLanguage(
  args: { language: string; from?: string },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<Step, AddedLanguage & { ok: true }, RedirectFacts>> {
  const { backend } = site;
  const code = languageCode(args.language);
  const [{ i18n }, listing] = await Promise.all([backend.facts(), backend.listPages()]);
  const known = i18n ? languageHomes(listing).map(lastSegment) : [];
  const usual = async (): Promise<string> =>
    known[0] ?? (textOf((await backend.read('shared'))?.fields['lang']) || 'en');
  const from = languageCode(args.from ?? (await usual()));
  if (i18n && !known.includes(from))
    throw new ToolError(
      'NOT_FOUND',
      `The site has no language ${from}. Pass one of these as from: ${known.join(', ')}.`,
    );
  if (!i18n && code === from)
    throw new ToolError(
      'VALIDATION',
      `The site is taken to be in ${from}. Pass the new language, or the present one as from.`,
    );
  refuseClash(code, i18n ? known : [from]);
  const taken = await backend.takenNames('/', RECENT);
  const clash = (i18n ? [code] : [from, code]).find((name) => taken.includes(name));
  if (clash)
    throw new ToolError(
      'CONFLICT',
      `/${clash} is taken. Rename or delete that page. If the top-level pages are languages already, turn on i18n with config.set.`,
    );

  const rehearsal = new SiteRehearsal(site, planning, { inOrder: true });
  const routing = i18n ? undefined : await startRouting(rehearsal, `/${from}`, planning);
  const language = await readLanguage(rehearsal.shown, code, planning, `/${from}`);
  const updates = updatesOf(language, { added: new Set(language.pairs) });
  for (const { step } of await writesFor(rehearsal.shown, language, updates, false))
    if (step) await rehearsal.add(step);

  const added: AddedLanguage = {
    url: language.home,
    from: language.sourceHome,
    pages: language.pairs.length,
    passages: usesByText(updates).size,
    redirects: routing?.redirects.made.length,
    not_redirected: routing && redirectFacts(routing.redirects).not_redirected,
    note: 'Next: site.translations, then site.translate with publish: true.',
  };
  const foresight = await rehearsal.result();
  const copies = [...language.embedded.values()].map(({ name }) => textOf(name));
  return {
    summary: `Add the language ${code}`,
    target: language.home,
    // The steps' own diffs would print the whole site.
    diff: [
      ...(routing?.events ?? []),
      `copy the ${added.pages} pages of ${added.from} to ${added.url} as drafts, with their links aimed there`,
      ...(copies.length > 0 ? [`copy as components for ${code}: ${copies.join(', ')}`] : []),
    ].join('\n'),
    preview: { not_redirected: added.not_redirected },
    steps: foresight.steps,
    foresight: { ...foresight, facts: { ...foresight.facts, links_updated_in: undefined } },
    reply: () => ({ ok: true, ...added }),
  };
}
