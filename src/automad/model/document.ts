import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';

export type Fields = Record<string, unknown>;

export type PageUrl = `/${string}`;

/** A page's URL, or one of the two site-wide documents. `components` has one field, of that name. */
export type DocumentRef = PageUrl | 'shared' | 'components';

/** Automad keeps each document as a published version and a draft, either of which may be absent. */
export interface Versions {
  draft?: Fields;
  /** A live site does not reveal the published version behind a draft. */
  published?: Fields | 'unreadable';
}

export interface Document extends Versions {
  /** What the dashboard shows: the draft if there is one, else the published version. */
  fields: Fields;
}

export function isPage(ref: DocumentRef): ref is PageUrl {
  return ref.startsWith('/');
}

export function readable(version: Versions['published']): Fields | undefined {
  return version === 'unreadable' ? undefined : version;
}

export function currentFields({ draft, published }: Versions): Fields {
  return draft ?? readable(published) ?? {};
}

export function documentOf(versions: Versions): Document {
  return { ...versions, fields: currentFields(versions) };
}

export function versionsOf({ draft, published }: Versions): Versions {
  return { draft, published };
}

export function stateOf({ draft, published }: Versions): 'published' | 'draft' | 'unpublished' {
  if (!draft) return 'published';
  return published ? 'draft' : 'unpublished';
}

/** As Automad reads `private` and `hidden`. */
export function isOn(value: unknown): boolean {
  return Boolean(value) && value !== '0' && value !== 'false';
}

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

export function tagsOf(value: unknown): string[] {
  return textOf(value)
    .split(',')
    .map((tag) => tag.trim())
    .filter(Boolean);
}

/** The characters that PHP's trim() removes; JavaScript's would take a no-break space too. */
const PHP_SPACE = ' \t\n\r\0\v';

function phpTrim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && PHP_SPACE.includes(text.charAt(start))) start++;
  while (end > start && PHP_SPACE.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function isEmptyValue(value: unknown): boolean {
  if (isRecord(value) && Array.isArray(value['blocks'])) return value['blocks'].length === 0;
  return value === '' || value === undefined;
}

/** Fields as Automad would store them: strings trimmed, and empty strings and block fields dropped. */
export function asStored(fields: Fields): Fields {
  const trimmed = Object.entries(fields).map(([name, value]): [string, unknown] => [
    name,
    typeof value === 'string' ? phpTrim(value) : value,
  ]);
  return Object.fromEntries(
    trimmed.filter(([name, value]) => name !== ':publicationState' && !isEmptyValue(value)),
  );
}

/** PHP cannot tell an empty map from an empty list, and stores both as a list. */
function withoutEmptyMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyMaps);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.length === 0
    ? []
    : Object.fromEntries(entries.map(([key, item]) => [key, withoutEmptyMaps(item)]));
}

/** What an editor wrote, without Automad's timestamps and with each value in one spelling. */
export function contentOf(fields: Fields): Fields {
  const content: Fields = {};
  for (const [name, value] of Object.entries(asStored(fields))) {
    const isFlag = name === 'private' || name === 'hidden';
    if (name.startsWith(':') || (isFlag && !isOn(value))) continue;
    content[name] = isFlag ? true : withoutEmptyMaps(value);
  }
  return content;
}

export function sameContent(a: Fields | undefined, b: Fields | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && hashOf(contentOf(a)) === hashOf(contentOf(b)));
}

export function samePublished(a: Versions, b: Versions): boolean {
  if (a.published === 'unreadable' || b.published === 'unreadable') return a.published === b.published;
  return sameContent(a.published, b.published);
}

/** Changes whenever the content or the publication state does. */
export function revisionOf(versions: Versions): string {
  return hashOf([versions.draft !== undefined, contentOf(currentFields(versions))]).slice(0, 10);
}

/** The present moment, as Automad writes its time stamps. */
export function timeStamp(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, '+00:00');
}

/** The versions of a new page, for a folder of this name. */
export function withSlug({ draft, published }: Versions, slug: string): Versions {
  const named = (fields: Fields | undefined): Fields | undefined => fields && { ...fields, slug };
  return { draft: named(draft), published: named(readable(published)) };
}
