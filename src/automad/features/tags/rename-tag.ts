import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { dataOf, spliceBlocks, typeOf, withData } from '../../content/blocks.js';
import { mapFields } from '../../content/document-texts.js';
import { filterFor, plainTextOf, storedPlain } from '../../content/plain-text.js';
import { pathOf } from '../../content/references/addresses.js';
import { mapReferences, type Reference } from '../../content/references/references.js';
import {
  type DocumentRef,
  type Fields,
  readable,
  sameContent,
  tagsOf,
  textOf,
} from '../../model/document.js';
import { isWithin } from '../../model/moves.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { noSuchPage, type OpenDocument, opened, openDocument, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { editDocument } from '../documents/edit-document.js';
import { counted } from '../review/markup.js';

/** The fields and the query keys by which themes filter a page list. */
const FILTER_FIELD = /^filter(?![a-z])|[a-z]Filter(Tag)?$/;
const FILTER_IN_LINK = /(?<=[?&;](?:tag|filter)=)[^&#]+/g;
const ON_ANOTHER_HOST = /^([a-z][\w+.-]*:|\/\/)/i;

export interface RenameTagArguments {
  tag: string;
  new_name: string;
  /** Only this page and those below it, such as one language. */
  url?: string;
  publish?: boolean;
}

export interface TagRename {
  /** How many pages have the tag. */
  pages: number;
  /** Set when some had the new name already. */
  merged?: true;
  filters_updated_in?: string[];
  /** Where the change waits in a draft. */
  drafts_in?: string[];
  notes?: string[];
}

function spelling(stored: string): string {
  return plainTextOf(stored).normalize().trim();
}

/** Automad tells "News" from "news", so letter case is ignored only when no page has the tag as it is given. */
function spellingsOf(tag: string, all: Set<string>, top: string): string[] {
  const wanted = tag.normalize().trim();
  const found = all.has(wanted)
    ? [wanted]
    : [...all].filter((one) => one.toLowerCase() === wanted.toLowerCase());
  if (found.length > 0) return found;
  const hint = didYouMean(wanted, all) || ' site.info lists the tags.';
  throw new ToolError(
    'NOT_FOUND',
    `No page ${top === '/' ? '' : `in ${top} `}has the tag "${wanted.slice(0, 100)}".${hint}`,
  );
}

/** `follows` is asked for each filter, with the address of the pages that it picks from, where it names one. */
function withFilters(
  fields: Fields,
  isOld: (stored: string) => boolean,
  name: string,
  follows: (among?: Pick<Reference, 'kind' | 'target'>) => boolean,
): Fields {
  const isFollowing = (block: unknown): boolean => {
    const { type, context, filter } = dataOf(block);
    const target = type === 'children' && textOf(context);
    return isOld(textOf(filter)) && follows(target ? { kind: 'context', target } : undefined);
  };
  const inLists = mapFields(
    fields,
    (_field, tree) =>
      spliceBlocks(tree, ({ block }) =>
        typeOf(block) === 'pagelist' && isFollowing(block)
          ? [withData(block, { filter: filterFor(name) })]
          : undefined,
      ),
    (field, value) => (FILTER_FIELD.test(field) && isOld(value) && follows() ? filterFor(name) : value),
  );
  return mapReferences(inLists, ({ kind, target, written }) => {
    if (kind !== 'link' || ON_ANOTHER_HOST.test(target) || !follows({ kind, target })) return undefined;
    const address = written.replace(FILTER_IN_LINK, (value) =>
      isOld(new URLSearchParams(`tag=${value}`).get('tag')!)
        ? new URLSearchParams({ tag: spelling(name) }).toString().slice('tag='.length)
        : value,
    );
    return address === written ? undefined : address;
  });
}

export async function planRenameTag(
  { tag, new_name, url = '/', publish }: RenameTagArguments,
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<DocumentStep, TagRename & { ok: true; published?: boolean }, TagRename>> {
  const name = storedPlain('tags', new_name.trim(), '');
  // PHP takes "0" for no filter at all.
  if (name === '' || name === '0' || name.includes(','))
    throw new ToolError(
      'VALIDATION',
      'new_name cannot be blank or "0", or hold a comma, which separates tags in Automad.',
    );
  const top = pageUrl(url);
  const isWhole = top === '/';
  const isInside = (path: string): boolean => isWhole || isWithin(path, top);
  const rows = new Map((await site.backend.listPages()).map((page) => [page.url as string, page]));
  const pages = [...rows.values()].filter((page) => isInside(page.url));
  if (pages.length === 0) throw await noSuchPage(site, top);
  const all = new Set(pages.flatMap(({ tags }) => tags.map(spelling)));
  const old = spellingsOf(tag, all, top);
  const isOld = (stored: string): boolean => old.includes(spelling(stored));
  const hasOld = (fields: Fields | undefined): boolean => tagsOf(fields?.['tags']).some(isOld);
  const keeping = [...rows.values()].filter((page) => !isInside(page.url) && page.tags.some(isOld));
  const addresses = await site.backend.addresses();
  // Lists and links anywhere may filter the branch.
  const read = await site.backend.readPages(undefined, planning);
  const documents: OpenDocument[] = read.map((page) => opened(site, page.url, page));
  documents.push(await openDocument(site, 'shared'), await openDocument(site, 'components'));

  const steps: DocumentStep[] = [];
  const filtering: DocumentRef[] = [];
  for (const document of documents) {
    const { ref } = document;
    // While pages elsewhere keep the tag, a filter follows only if it picks from the branch.
    const follows = (among?: Pick<Reference, 'kind' | 'target'>): boolean =>
      keeping.length === 0 || isInside((among && pathOf(among, rows.get(ref), addresses)) ?? ref);
    const fields = { ...withFilters(document.fields, isOld, name, follows) };
    const filters = !sameContent(fields, document.fields);
    if (filters) filtering.push(ref);
    if (isInside(ref) && hasOld(fields)) {
      const tags = tagsOf(fields['tags']).map((one) =>
        isOld(one) || spelling(one) === spelling(name) ? name : one,
      );
      fields['tags'] = [...new Set(tags)].join(', ');
    } else if (!filters) continue;
    // Left undefined, a waiting draft is never published, not even one of our own.
    const { step } = await editDocument(site, document, fields, publish === false ? false : undefined);
    if (step) steps.push(step);
  }

  const drafts = steps.flatMap(({ ref, after }) => (after.draft ? ref : []));
  const inside = documents.filter(({ ref }) => isInside(ref));
  const behind = inside.flatMap(({ ref, fields, published }) =>
    hasOld(readable(published)) && !hasOld(fields) ? ref : [],
  );
  const waiting = firstFew([...(publish === false ? [] : drafts), ...behind]);
  const isUnseen = steps.length > 0 && steps.every(({ ref }) => rows.get(ref)?.live === false);
  const others = [...all].filter(
    (one) => !old.includes(one) && one !== spelling(name) && one.toLowerCase() === old[0]!.toLowerCase(),
  );
  const outcome: TagRename = {
    pages: inside.filter(({ fields }) => hasOld(fields)).length,
    merged: (all.has(spelling(name)) && !isOld(name)) || undefined,
    filters_updated_in: firstFew(filtering),
    drafts_in: firstFew(drafts),
    notes: firstFew([
      ...(waiting
        ? [`Visitors get the old tag in ${waiting.join(', ')} until the waiting draft is published.`]
        : []),
      ...(keeping.length > 0 ? [`Outside ${top}, it stays on ${counted(keeping.length, 'page')}.`] : []),
      ...(isUnseen ? ['Visitors cannot reach any page that changes.'] : []),
      ...others.map((one) => `"${one}" is another tag to Automad, and stays.`),
    ]),
  };
  return {
    summary: `Rename the tag ${JSON.stringify(tag.slice(0, 60))} to ${JSON.stringify(new_name.slice(0, 60))}${isWhole ? '' : ` in ${top}`}`,
    target: isWhole ? 'site' : top,
    preview: outcome,
    steps,
    reply: () => ({
      ok: true,
      published: steps.length > 0 ? drafts.length === 0 && !isUnseen : undefined,
      ...outcome,
    }),
  };
}
