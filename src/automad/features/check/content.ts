import type { Place } from '../../../audit/findings.js';
import type { Source } from '../../../audit/source-search.js';
import type { Call } from '../../../common/call.js';
import { isRecord } from '../../../common/records.js';
import type { Backend } from '../../backend/backend.js';
import type { Version } from '../../backend/rendering.js';
import { stringsOf } from '../../content/block-types.js';
import { dataOf, idOf, isSection, typeOf, walkBlocks } from '../../content/blocks.js';
import { referencesInField } from '../../content/references/references.js';
import {
  componentsIn,
  type Document,
  type Fields,
  type PageUrl,
  readable,
  textOf,
} from '../../model/document.js';
import { kindOfField, SOURCE_FIELD } from '../../model/field-kinds.js';
import type { PageSummary } from '../../model/page-summary.js';

/** A field of a page or of the shared data, or a component. */
export interface Part {
  place: Place;
  value: unknown;
  holdsBlocks: boolean;
}

export interface CheckedPage {
  summary: PageSummary;
  document: Document;
  /** Of the version that is being checked. */
  fields: Fields;
  parts: Part[];
}

export interface SiteWide {
  documents: Record<'shared' | 'components', Document>;
  /** Those whose checked version has a newer draft. */
  outdated: string[];
  /** The key of the site's theme. */
  theme: string;
  shared: Part[];
  /** By id. */
  components: Map<string, Part>;
}

/** The draft stands in for a published version that a live site does not reveal, or that does not exist. */
function fieldsOf(document: Document, version: Version): Fields {
  return (version === 'published' && readable(document.published)) || document.fields;
}

function partsOf(fields: Fields, owner: Place): Part[] {
  return Object.entries(fields)
    .filter(([field]) => !field.startsWith(':'))
    .map(([field, value]) => ({
      place: { ...owner, field },
      value,
      holdsBlocks: kindOfField(field) === 'blocks',
    }));
}

export function checkedPage(summary: PageSummary, document: Document, version: Version): CheckedPage {
  const fields = fieldsOf(document, version);
  return { summary, document, fields, parts: partsOf(fields, { url: summary.url }) };
}

/** Without `url`, all pages. */
export async function readPages(
  backend: Backend,
  version: Version,
  summaries: Map<string, PageSummary>,
  url?: PageUrl,
  call?: Call,
): Promise<CheckedPage[]> {
  return (await backend.readPages(url && [url], call)).flatMap((document) => {
    const summary = summaries.get(document.url);
    return summary ? checkedPage(summary, document, version) : [];
  });
}

export async function readSiteWide(backend: Backend, version: Version): Promise<SiteWide> {
  const [shared, components] = await Promise.all([backend.read('shared'), backend.read('components')]);
  const fields = fieldsOf(shared!, version);
  const documents = { shared: shared!, components: components! };
  const list = componentsIn(fieldsOf(components!, version));
  return {
    documents,
    outdated: Object.entries(documents).flatMap(([name, one]) =>
      fieldsOf(one, version) === one.fields ? [] : name,
    ),
    theme: textOf(fields['theme']),
    shared: partsOf(fields, { document: 'shared' }),
    components: new Map(
      list.map(({ id, name, blocks }) => [
        textOf(id),
        {
          place: { document: 'components', component: textOf(name || id) },
          value: { blocks },
          holdsBlocks: true,
        },
      ]),
    ),
  };
}

/** A page's own parts, then the shared ones that it does not override, then the components that they use. */
export function partsShownOn(page: CheckedPage, { shared, components }: SiteWide): Part[] {
  const parts = new Set([...page.parts, ...shared.filter(({ place }) => !(place.field! in page.fields))]);
  for (const part of parts) {
    for (const { kind, target } of referencesOf(part)) {
      const component = kind === 'component' && components.get(target);
      if (component) parts.add(component);
    }
  }
  return [...parts];
}

/** What a part points at on the pages that show it. */
export function referencesOf({ place, value }: Part): ReturnType<typeof referencesInField> {
  if (place.field === SOURCE_FIELD) return [];
  return referencesInField(place.field ?? '+', value).filter(
    ({ kind, optional, target }) => !optional && kind !== 'template' && !/\*|@\{|<@/.test(target),
  );
}

/** Enough of what Automad prints for a block to know its elements again. */
function htmlOf(block: unknown): string {
  const type = typeOf(block);
  const data = dataOf(block);
  const tunes = isRecord(block) && isRecord(block['tunes']) ? block['tunes'] : {};
  const id = tunes['id'] ? ` id="${textOf(tunes['id'])}"` : '';
  const links = ['link', 'primaryLink', 'secondaryLink'].flatMap((key) =>
    data[key] ? `<a href="${textOf(data[key])}"><span>` : [],
  );
  const heading = `h${textOf(data['level'])}`;
  if (type === 'header') return `<${heading}${id}>${textOf(data['text'])}</${heading}>`;
  if (type === 'code' || type === 'teX') return id;
  const own = isSection(type) ? [data['title']] : Object.values(data);
  const image = type === 'image' ? `<am-img-loader src="${textOf(data['url'])}">` : '';
  const madeId = type === 'mail' ? idOf(block) : undefined;
  return [`<div${id}>`, madeId && `id="${madeId}"`, image, ...links, ...own.flatMap(stringsOf)].join('\n');
}

export function sourcesOf({ place, value, holdsBlocks }: Part): Source[] {
  if (!holdsBlocks) return typeof value === 'string' ? [{ text: value, place }] : [];
  return walkBlocks(value).map(({ block, handle }) => ({
    text: htmlOf(block),
    place: { ...place, block_id: handle },
  }));
}
