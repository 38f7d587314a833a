import { targetsIn } from '../../content/references/references.js';
import {
  componentsIn,
  type DocumentRef,
  type Fields,
  readable,
  sameContent,
  textOf,
} from '../../model/document.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';
import { editUnderDraftRules } from '../documents/edit-document.js';
import type { Language } from './language.js';
import { COMPONENTS_LEDGER_FIELD, ledgerText } from './ledger.js';
import type { PageUpdate, Update, Updates } from './translation.js';

export interface Write {
  ref: DocumentRef;
  step?: CreateStep | DocumentStep;
  /** Why it is a draft afterwards, if it is. */
  why?: string;
}

const isWhole = ({ passages }: Update): boolean => passages.every(({ status }) => status !== 'missing');
/** Words in the wrong language are not put into a translation that nobody is working on. */
const isReady = (update: Update): boolean =>
  isWhole(update) || update.passages.some(({ isWritten }) => isWritten);
const isLive = ({ pages, home }: Language): boolean => pages.get(home)?.live === true;

async function componentsStep(
  site: AutomadSite,
  language: Language,
  update: Update,
  publish: boolean | undefined,
): Promise<DocumentStep | undefined> {
  const mayShow = isWhole(update) && !language.hasHiddenShared;
  // Until the language is public, no visitor sees its components, and a draft would hold up everyone else's.
  const wanted = isLive(language) ? mayShow && publish : undefined;
  const { step } = await editUnderDraftRules(site, language.components, update.fields, wanted);
  return step && { ...step, translates: true };
}

/** Returns a function that tells why a page must not be published for the sake of what is site-wide. */
function siteWideObstacle(
  language: Language,
  update: Update,
  step: DocumentStep | undefined,
): (fields: Fields) => string | undefined {
  if (language.hasHiddenShared)
    return () => 'The shared data has a draft waiting. Publish or discard that first.';
  if (!isLive(language) && !isWhole(update)) return () => 'Passages of the components are missing.';
  const { draft, published } = step?.after ?? language.components;
  const shown = readable(published);
  const ids = new Set(componentsIn(shown ?? {}).map(({ id }) => textOf(id)));
  const isUnseen = (id: string): boolean =>
    id.endsWith(`-${language.code}`) &&
    (isLive(language) ? shown !== undefined && !ids.has(id) : draft !== undefined);
  return (fields) =>
    targetsIn(fields, 'component').some(isUnseen)
      ? 'They embed components that are not published yet.'
      : undefined;
}

async function pageWrite(
  site: AutomadSite,
  language: Language,
  { url, pair: { target }, fields }: PageUpdate,
  obstacle: string | undefined,
  publish: boolean | undefined,
): Promise<Write | undefined> {
  if (!url) return undefined;
  const wanted = obstacle ? false : publish;
  const why =
    obstacle ?? (publish === false ? 'As asked.' : 'To publish them, call translate with publish: true.');
  if (!target) {
    const isDraft = !(wanted ?? isLive(language));
    const place = { parent: parentUrl(url), name: lastSegment(url) };
    const versions = isDraft ? { draft: fields } : { published: fields };
    return {
      ref: url,
      step: { kind: 'page-create', place, versions, draftBy: site.caller },
      why: isDraft ? why : undefined,
    };
  }
  if (!publish && sameContent(fields, target.fields)) return undefined;
  const { step } = await editUnderDraftRules(site, target, fields, wanted);
  if (target.foreignDraft)
    return { ref: url, step, why: "The draft holds someone else's work. Review it with pages.publish." };
  return (step?.after ?? target).draft ? { ref: url, step, why } : step && { ref: url, step };
}

/** The writes for a language's updates. No page is published while it would show words of the source. */
export async function writesFor(
  site: AutomadSite,
  language: Language,
  { pages, components }: Updates,
  publish: boolean | undefined,
): Promise<Write[]> {
  const isNew = !language.pairs[0]!.target;
  const hasComponents = language.embedded.size > 0 && (isNew || isReady(components));
  const step = hasComponents ? await componentsStep(site, language, components, publish) : undefined;
  const writes: Write[] = step?.after.draft
    ? [{ ref: 'components', step, why: 'See shared.publish.' }]
    : step
      ? [{ ref: 'components', step }]
      : [];
  const obstacleTo = siteWideObstacle(language, components, step);
  for (const update of pages) {
    const { source, target } = update.pair;
    const waits = target && !isReady(update);
    const fields = {
      ...(waits ? target.fields : update.fields),
      ...(hasComponents &&
        update.url === language.home && { [COMPONENTS_LEDGER_FIELD]: ledgerText(components.ledger) }),
    };
    const lacksWords = waits ? target.draft !== undefined : !isWhole(update);
    const obstacle = lacksWords
      ? 'Passages are missing.'
      : readable(source.published)
        ? obstacleTo(fields)
        : 'Its source is a draft.';
    const write = await pageWrite(site, language, { ...update, fields }, obstacle, publish);
    if (write) writes.push(write);
  }
  return writes;
}
