import type { Consequence } from '../../changes/rehearsal.js';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { RECENT } from '../backend/documents.js';
import {
  componentsIn,
  currentFields,
  type DocumentRef,
  type Fields,
  hidesPublished,
  isOn,
  isOpen,
  isPage,
  type PageUrl,
  readable,
  textOf,
  type Versions,
} from '../model/document.js';
import { LEDGER_FIELD, SOURCE_FIELD } from '../model/field-kinds.js';
import { type Loss, lossesBetween } from './content-loss.js';
import { canBeCopied, changesPublished, type DocumentChange } from './document-change.js';
import { becomesPublic, isReachable, openBelow } from './exposure.js';
import { documentsWith } from './referrers.js';
import type { AutomadSite } from './site.js';

/** Where the published version is hidden, the listing knows whether it is public. */
export async function wasOpen(site: AutomadSite, url: PageUrl, before: Versions): Promise<boolean> {
  return isOpen(before) ?? (await site.backend.summary(url, RECENT))?.open === true;
}

async function privacyConsequences(
  site: AutomadSite,
  url: PageUrl,
  { before, after }: DocumentChange,
): Promise<Consequence[]> {
  const opens = isOpen(after) === true && !(await wasOpen(site, url, before));
  if (url === '/' && isOpen(after) === false && (await wasOpen(site, url, before)))
    return [{ asks: 'A private home page hides the whole site from visitors.' }];
  // A page that was never published is private as long as its draft says so.
  const liftsPrivacy = before.published
    ? opens
    : isOn(before.draft?.['private']) && !isOn(currentFields(after)['private']);
  if (!liftsPrivacy) return [];
  if (opens && (await isReachable(site, url))) return [becomesPublic([url, ...(await openBelow(site, url))])];
  return [{ asks: `${url} is no longer private, though visitors cannot reach it yet.` }];
}

function differs(name: string, old: Fields | undefined, next: Fields | undefined): boolean {
  return old?.[name] !== undefined && next?.[name] !== undefined && old[name] !== next[name];
}

function lossConsequences({ ref, before, after, translates }: DocumentChange): Consequence[] {
  // A page's ledger gives a translation away in an undo or a release too.
  const between = (from: Fields, to: Fields): Loss[] =>
    lossesBetween(from, to, translates ?? differs(LEDGER_FIELD, from, to));
  const [old, next] = [readable(before.published), readable(after.published)];
  // A new draft takes nothing away until it is published.
  const losses = [
    ...(old && next ? between(old, next) : []),
    ...(before.draft ? between(before.draft, currentFields(after)) : []),
  ];
  const unknown = hidesPublished(after) && !after.draft;
  return unknown ? [] : losses.map(({ field, amount }) => ({ asks: `${field} of ${ref} loses ${amount}.` }));
}

function draftConsequences({ ownDrafts, caller }: AutomadSite, step: DocumentChange): Consequence[] {
  const { ref, before, after } = step;
  if (!before.draft || after.draft || step.isNew) return [];
  if (ownDrafts.find(ref, before.draft)?.by === caller) return [];
  const fate = changesPublished(step) ? 'All of the diff goes live.' : 'It is dropped.';
  return [{ asks: `The draft of ${ref} holds someone else's work. ${fate}` }];
}

function valueConsequences({ ref, before, after }: DocumentChange): Consequence[] {
  const changes = (name: string): boolean => differs(name, currentFields(before), currentFields(after));
  // The first title of a translation replaces one that nobody has seen, and its URL stays.
  const isCopy = [before, after].some(({ published }) => !published) && SOURCE_FIELD in currentFields(before);
  if (isPage(ref)) return changes('title') && !isCopy ? [{ asks: `The title of ${ref} changes.` }] : [];
  const switches =
    changes('theme') || differs('theme', readable(before.published), readable(after.published));
  return switches ? [{ asks: `The site's theme becomes ${textOf(currentFields(after)['theme'])}.` }] : [];
}

/** The documents that embed a component which the step removes. */
export async function embeddersOfRemoved(
  site: AutomadSite,
  { ref, before, after }: DocumentChange,
  call: Call,
): Promise<DocumentRef[]> {
  if (ref !== 'components') return [];
  const idsIn = (fields: Fields): string[] => componentsIn(fields).map(({ id }) => textOf(id));
  const versions = [
    [before.draft ?? readable(before.published), after.draft ?? readable(after.published)],
    [readable(before.published), readable(after.published)],
  ];
  const gone = versions.flatMap(([old, next]) =>
    old && next ? idsIn(old).filter((id) => !idsIn(next).includes(id)) : [],
  );
  if (gone.length === 0) return [];
  return documentsWith(site, call, ({ kind, target }) => kind === 'component' && gone.includes(target));
}

function lossOfPublished(ref: DocumentRef): Consequence {
  return {
    asks: 'This cannot be undone.',
    irreversible: `A live site does not reveal the published version behind the draft of ${ref}, so undo cannot bring it back.`,
  };
}

/** What a document's change must ask or say, whichever action or undo makes it. */
export async function documentConsequences(site: AutomadSite, step: DocumentChange): Promise<Consequence[]> {
  if (step.follows) return [];
  const { ref, before, after } = step;
  const staysPublished = !before.published && after.published && !step.isNew && !site.backend.can.unpublish;
  if (hidesPublished(after) && changesPublished(step))
    throw new ToolError(
      'UNSUPPORTED',
      `The site did not reveal what was published of ${ref} before, so that cannot be brought back. Edit it directly.`,
    );
  const losesPublished = hidesPublished(before) && changesPublished(step) && !canBeCopied(ref);
  return [
    ...(losesPublished ? [lossOfPublished(ref)] : []),
    ...valueConsequences(step),
    ...draftConsequences(site, step),
    ...lossConsequences(step),
    ...(isPage(ref) ? await privacyConsequences(site, ref, step) : []),
    {
      irreversible: staysPublished
        ? 'A live site cannot unpublish: undo restores the draft and hides the page by making its published version private.'
        : undefined,
    },
  ];
}
