import { type Fields, type PageUrl, readable, sameContent } from '../../model/document.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';
import { editUnderDraftRules } from '../documents/edit-document.js';
import type { Language } from './language.js';
import { COMPONENTS_LEDGER_FIELD, ledgerText } from './ledger.js';
import type { Update, Updates } from './translation.js';

export interface Writes {
  steps: (CreateStep | DocumentStep)[];
  published: string[];
  /** Why each of the others is a draft. */
  drafts: Map<string, string[]>;
}

const isWhole = ({ passages }: Update): boolean => passages.every(({ status }) => status !== 'missing');
/** Words in the wrong language are not put into a translation that nobody is working on. */
const isReady = (update: Update): boolean =>
  isWhole(update) || update.passages.some(({ isWritten }) => isWritten);

/** The steps for a language's updates. No page is published while it would show words of the source. */
export async function writeSteps(
  site: AutomadSite,
  language: Language,
  { pages, components }: Updates,
  publish: boolean | undefined,
): Promise<Writes> {
  const writes: Writes = { steps: [], published: [], drafts: new Map() };
  const note = (ref: string, why: string | undefined): void => {
    if (why && !writes.drafts.has(why)) writes.drafts.set(why, []);
    (why ? writes.drafts.get(why)! : writes.published).push(ref);
  };
  const isNew = !language.pairs[0]!.target;
  const isLive = language.pages.get(language.home)?.live === true;
  const hasComponents = language.embedded.size > 0 && (isNew || isReady(components));
  let partsWait: string | undefined;
  if (hasComponents) {
    // Until the language is public, no visitor sees its components, and a draft would hold up everyone else's.
    const wanted = !isLive || (isWhole(components) ? publish : false);
    const { step } = await editUnderDraftRules(
      site,
      language.components,
      components.fields,
      isLive ? wanted : undefined,
    );
    if (step) writes.steps.push(step);
    if (step?.after.draft) note('components', 'Publish them with shared.publish.');
    if (!isLive && (step?.after ?? language.components).draft)
      partsWait = 'The components have a draft waiting. Publish that first.';
  }
  if (!isLive && !isWhole(components)) partsWait = 'Passages of the components are missing.';

  for (const update of pages) {
    const { url, pair } = update;
    const keepsParts = url === language.home && hasComponents;
    if (!url || (pair.target && !isReady(update) && !keepsParts)) continue;
    const fields: Fields = {
      ...(pair.target && !isReady(update) ? pair.target.fields : update.fields),
      ...(keepsParts && { [COMPONENTS_LEDGER_FIELD]: ledgerText(components.ledger) }),
    };
    const isHeldBack = pair.target !== undefined && !isReady(update);
    const obstacle =
      (!isWhole(update) && !(isHeldBack && !pair.target!.draft) && 'Passages are missing.') ||
      (!readable(pair.source.published) && 'Its source is a draft.') ||
      partsWait;
    const wanted = obstacle ? false : publish;
    const why =
      obstacle ?? (publish === false ? 'As asked.' : 'To publish them, call translate with publish: true.');
    if (!pair.target) {
      const isDraft = !(wanted ?? isLive);
      const place = { parent: parentUrl(url) as PageUrl, name: lastSegment(url) };
      const versions = isDraft ? { draft: fields } : { published: fields };
      writes.steps.push({ kind: 'page-create', place, versions, draftBy: site.caller });
      note(url, isDraft ? why : undefined);
      continue;
    }
    // A draft that nothing changes is left alone, unless it is to be published.
    if (!wanted && sameContent(fields, pair.target.fields)) continue;
    const { step } = await editUnderDraftRules(site, pair.target, fields, wanted);
    if (step) writes.steps.push(step);
    if (pair.target.foreignDraft)
      note(url, "The draft holds someone else's work. Review it with pages.publish.");
    else if (step) note(url, step.after.draft && why);
  }
  return writes;
}
