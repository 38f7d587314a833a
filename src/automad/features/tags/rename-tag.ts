import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { dataOf, spliceBlocks, typeOf, withData } from '../../content/blocks.js';
import { mapFields } from '../../content/document-texts.js';
import { filterFor, plainTextOf, storedPlain } from '../../content/plain-text.js';
import { mapReferences } from '../../content/references/references.js';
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
function spellingsOf(tag: string, all: Set<string>): string[] {
  const wanted = tag.normalize().trim();
  const found = all.has(wanted)
    ? [wanted]
    : [...all].filter((one) => one.toLowerCase() === wanted.toLowerCase());
  if (found.length > 0) return found;
  const hint = didYouMean(wanted, all) || ' site.info lists the tags.';
  throw new ToolError('NOT_FOUND', `No page has the tag "${wanted.slice(0, 100)}".${hint}`);
}

function withFilters(fields: Fields, isOld: (stored: string) => boolean, name: string): Fields {
  const inLists = mapFields(
    fields,
    (_field, tree) =>
      spliceBlocks(tree, ({ block }) =>
        typeOf(block) === 'pagelist' && isOld(textOf(dataOf(block)['filter']))
          ? [withData(block, { filter: filterFor(name) })]
          : undefined,
      ),
    (field, value) => (FILTER_FIELD.test(field) && isOld(value) ? filterFor(name) : value),
  );
  return mapReferences(inLists, ({ kind, target, written }) => {
    if (kind !== 'link' || ON_ANOTHER_HOST.test(target)) return undefined;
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
  const pages = (await site.backend.listPages()).filter((page) => isWhole || isWithin(page.url, top));
  if (pages.length === 0) throw await noSuchPage(site, top);
  const all = new Set(pages.flatMap(({ tags }) => tags.map(spelling)));
  const old = spellingsOf(tag, all);
  const isOld = (stored: string): boolean => old.includes(spelling(stored));
  const hasOld = (fields: Fields | undefined): boolean => tagsOf(fields?.['tags']).some(isOld);
  const read = await site.backend.readPages(isWhole ? undefined : pages.map((page) => page.url), planning);
  const documents: OpenDocument[] = read.map((page) => opened(site, page.url, page));
  if (isWhole) documents.push(await openDocument(site, 'shared'), await openDocument(site, 'components'));

  const steps: DocumentStep[] = [];
  const filtering: DocumentRef[] = [];
  for (const document of documents) {
    const fields = { ...withFilters(document.fields, isOld, name) };
    const filters = !sameContent(fields, document.fields);
    if (filters) filtering.push(document.ref);
    if (hasOld(fields)) {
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
  const behind = documents.flatMap(({ ref, fields, published }) =>
    hasOld(readable(published)) && !hasOld(fields) ? ref : [],
  );
  const waiting = firstFew([...(publish === false ? [] : drafts), ...behind]);
  const others = [...all].filter(
    (one) => !old.includes(one) && one !== spelling(name) && one.toLowerCase() === old[0]!.toLowerCase(),
  );
  const outcome: TagRename = {
    pages: documents.filter(({ fields }) => hasOld(fields)).length,
    merged: (all.has(spelling(name)) && !isOld(name)) || undefined,
    filters_updated_in: firstFew(filtering),
    drafts_in: firstFew(drafts),
    notes: firstFew([
      ...(waiting
        ? [`Visitors get the old tag in ${waiting.join(', ')} until the waiting draft is published.`]
        : []),
      ...others.map((one) => `"${one}" is another tag to Automad, and stays.`),
    ]),
  };
  return {
    summary: `Rename the tag ${JSON.stringify(tag.slice(0, 60))} to ${JSON.stringify(new_name.slice(0, 60))}`,
    target: isWhole ? 'site' : top,
    preview: outcome,
    steps,
    reply: () => ({ ok: true, published: steps.length > 0 ? drafts.length === 0 : undefined, ...outcome }),
  };
}
