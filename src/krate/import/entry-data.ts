import type { LossKind } from '../../import/losses.js';
import { type Entry, isPublic } from '../../import/source.js';
import { type Field, type Fields, schemaViolations } from '../content/schema.js';

const SUMMARY_CHARACTERS = 160;
/** What schemas call the parts of a post. The first name is for a schema that has none of them. */
const NAMES = {
  title: ['title', 'name', 'headline'],
  date: ['date', 'pubDate', 'publishDate', 'publishedAt', 'published', 'created'],
  description: ['description', 'metaDescription'],
  excerpt: ['excerpt', 'summary', 'teaser'],
  tags: ['tags', 'tag', 'keywords'],
  categories: ['categories', 'category'],
  cover: ['image', 'cover', 'coverImage', 'heroImage', 'featuredImage', 'thumbnail'],
  coverAlt: ['imageAlt', 'coverAlt', 'heroImageAlt'],
};

function asType(value: unknown, { type, enum: choices }: Field): unknown {
  const list = [value].flat();
  if (value === undefined || list.some((item) => typeof item === 'object')) return value;
  if (choices)
    return (
      choices.find((choice) => list.some((item) => String(item).toLowerCase() === choice.toLowerCase())) ??
      value
    );
  const number = (item: unknown): unknown =>
    /^-?\d{1,15}(\.\d+)?$/.test(String(item)) ? Number(item) : item;
  if (type === 'string[]') return list.map(String);
  if (type === 'number[]') return list.map(number);
  if (type === 'number') return number(value);
  if (type.startsWith('bool'))
    return /^(true|yes|false|no)$/i.test(list.join()) ? /^[ty]/i.test(list.join()) : value;
  return type === 'string' ? list.join(', ') : value;
}

function firstWords(body: string): string {
  const prose =
    body.split(/\n\s*\n/).find((paragraph) => /^[*_[]*[\p{L}\p{N}"“]/u.test(paragraph.trim())) ?? '';
  const words = prose
    .slice(0, 2000)
    .replace(/\]\([^)]*\)|<[^<>]*>|[*_`[\]\\]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  return words.length > SUMMARY_CHARACTERS
    ? `${words.slice(0, SUMMARY_CHARACTERS).replace(/ \S*$/, '').toWellFormed()}…`
    : words;
}

/** For a required field that the source has no value for. */
function filler(name: string, field: Field, entry: Entry, body: string, now: Date): unknown {
  if (field.enum) return field.enum[0];
  if (field.type === 'date' || NAMES.date.includes(name)) return entry.date ?? now.toISOString().slice(0, 10);
  if ([...NAMES.description, ...NAMES.excerpt].includes(name)) return firstWords(body) || entry.title;
  if (field.type.endsWith('[]')) return [];
  return field.type === 'number' ? 0 : field.type.startsWith('bool') ? false : '';
}

/** Frontmatter that fits the schema. */
export function entryData(
  entry: Entry,
  fields: Fields,
  {
    body,
    cover,
    now,
    lose,
  }: { body: string; cover?: string; now: Date; lose: (kind: LossKind, detail: string) => void },
): Record<string, unknown> {
  const fieldFor = (part: keyof typeof NAMES): string | undefined =>
    NAMES[part].find((name) => fields[name] && !fields[name].type.startsWith('bool'));
  const { title, date, description, excerpt, tags, categories } = entry;
  const values = {
    title,
    date,
    description: description ?? (fieldFor('excerpt') ? undefined : excerpt),
    excerpt: fieldFor('excerpt') ? (excerpt ?? description) : description && excerpt,
    tags: tags.length > 0 ? tags : undefined,
    categories: fieldFor('categories') && categories.length > 0 ? categories : undefined,
    cover,
    coverAlt: (cover && entry.cover?.alt) || undefined,
  };
  const data: Record<string, unknown> = {};
  for (const part of Object.keys(NAMES) as (keyof typeof NAMES)[])
    data[fieldFor(part) ?? NAMES[part][0]!] = values[part];
  for (const [name, value] of Object.entries(entry.extra))
    if (Object.hasOwn(fields, name)) data[name] ??= value;
    else lose('field', `${name}: ${JSON.stringify(value).slice(0, 200)}`);
  data['draft'] = isPublic(entry) ? undefined : true;

  for (const [name, field] of Object.entries(fields)) {
    const fits = (): boolean => schemaViolations({ [name]: field }, data).length === 0;
    data[name] = asType(data[name], field);
    if (!fits() && data[name] !== undefined) {
      lose('field', `${name}: ${JSON.stringify(data[name]).slice(0, 200)}`);
      data[name] = undefined;
    }
    if (fits()) continue;
    data[name] = filler(name, field, entry, body, now);
    lose('filled_in', `${name}: ${JSON.stringify(data[name])}`);
  }
  return data;
}
