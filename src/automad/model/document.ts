import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';
import { kindOfField } from './field-kinds.js';

export type Fields = Record<string, unknown>;

export type PageUrl = `/${string}`;

/** A page's URL, or one of the two site-wide documents. `components` has one field, of that name. */
export type DocumentRef = PageUrl | 'shared' | 'components';

/** Automad keeps each document as a published version and a draft, either of which may be absent. */
export interface Versions {
  draft?: Fields;
  published?: Fields | typeof HIDDEN;
}

export interface Document extends Versions {
  /** What the dashboard shows: the draft if there is one, else the published version. */
  fields: Fields;
  /** Set where a draft hides the published version: that version's time stamp, or "" if it has none. */
  publishedAt?: string;
}

export function isPage(ref: DocumentRef): ref is PageUrl {
  return ref.startsWith('/');
}

/** Stands for a published version that exists, but that the back end does not reveal behind a draft. */
export const HIDDEN = 'unreadable';

export function hidesPublished({ published }: Versions): boolean {
  return published === HIDDEN;
}

/** Whether a page that seems never to have been published may have been, by hand. */
export function mayHidePublished({ published, publishedAt }: Document): boolean {
  return published === undefined && publishedAt === '';
}

export function readable(version: Versions['published']): Fields | undefined {
  return version === HIDDEN ? undefined : version;
}

/** The versions that can be read. */
export function knownVersions({ draft, published }: Versions): Fields[] {
  return [draft, readable(published)].filter((fields) => fields !== undefined);
}

/** Changes each version for itself. Undefined when `change` returns both as they are. */
export function mapVersions(
  { draft, published }: Versions,
  change: (fields: Fields) => Fields,
): Versions | undefined {
  const known = readable(published);
  const next = { draft: draft && change(draft), published: known ? change(known) : published };
  return next.draft === draft && next.published === published ? undefined : next;
}

/** Whether the published version is public. Undefined where it is hidden. */
export function isOpen({ published }: Versions): boolean | undefined {
  return published === HIDDEN ? undefined : published !== undefined && !isOn(published['private']);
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

/** `draft` has unpublished changes on top of a published version; `unpublished` was never published. */
export type PageState = 'published' | 'draft' | 'unpublished';

export function stateOf({ draft, published }: Versions): PageState {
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

/** PHP stores a map as a list when its keys are 0, 1, 2 and so on, or when it has none. */
function withPhpLists(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withPhpLists);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.every(([key], index) => key === String(index))
    ? entries.map(([, item]) => withPhpLists(item))
    : Object.fromEntries(entries.map(([key, item]) => [key, withPhpLists(item)]));
}

/** What an editor wrote, without Automad's timestamps and with each flag in one spelling. */
function writtenIn(fields: Fields): Fields {
  const content: Fields = {};
  for (const [name, value] of Object.entries(asStored(fields))) {
    const isFlag = kindOfField(name) === 'flag';
    if (!name.startsWith(':') && (!isFlag || isOn(value))) content[name] = isFlag || value;
  }
  return content;
}

/** What an editor wrote, with each value in one spelling. */
export function contentOf(fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(writtenIn(fields)).map(([name, value]) => [name, withPhpLists(value)]),
  );
}

/** Whether two values are one to PHP, for which a list is a map with the keys 0, 1, 2 and so on. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  const keysOf = (value: object): string[] =>
    Object.keys(value).filter((key) => (value as Fields)[key] !== undefined);
  const keys = keysOf(a);
  return (
    keys.length === keysOf(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && sameValue((a as Fields)[key], (b as Fields)[key]))
  );
}

export function sameContent(a: Fields | undefined, b: Fields | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && sameValue(writtenIn(a), writtenIn(b)));
}

/** For knowing content again after a move or a publish, where Automad has the last word on the slug. */
export function hashWithoutSlug(fields: Fields): string {
  return hashOf(contentOf({ ...fields, slug: '' }));
}

export function samePublished(a: Versions, b: Versions): boolean {
  if (a.published === HIDDEN || b.published === HIDDEN) return a.published === b.published;
  return sameContent(a.published, b.published);
}

/** A published version that one side cannot read is taken to agree. */
export function matchesVersions(actual: Versions | undefined, expected: Versions): boolean {
  if (!actual || !sameContent(actual.draft, expected.draft)) return false;
  return hidesPublished(actual) || hidesPublished(expected) || samePublished(actual, expected);
}

/** Changes whenever the content or the publication state does. */
export function revisionOf(versions: Versions): string {
  return hashOf([versions.draft !== undefined, contentOf(currentFields(versions))]).slice(0, 10);
}

/** A moment, by default the present one, as Automad writes its time stamps. */
export function timeStamp(time: Date = new Date()): string {
  return time.toISOString().replace(/\.\d+Z$/, '+00:00');
}

/** The versions of a new page, for a folder of this name. */
export function withSlug({ draft, published }: Versions, slug: string): Versions {
  const named = (fields: Fields | undefined): Fields | undefined => fields && { ...fields, slug };
  return { draft: named(draft), published: named(readable(published)) };
}

/** Changes every string of a JSON value. What stays the same keeps its identity. */
export function mapAllStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const mapped = entries.map(([key, item]) => [key, mapAllStrings(item, change)] as const);
  if (mapped.every(([, item], index) => item === entries[index]?.[1])) return value;
  return (isRecord(value) ? Object.fromEntries(mapped) : mapped.map(([, item]) => item)) as Value;
}

/** The components in a version of the document that holds them all. */
export function componentsIn(fields: Fields): Fields[] {
  const list = fields['components'];
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
