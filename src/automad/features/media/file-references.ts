import { posix } from 'node:path';
import { isRecord } from '../../../common/records.js';
import type { Fields } from '../../model/document.js';

/** How one document's references to a file change. Paths start at the site's root. */
export interface Relink {
  from: string;
  to: string;
  /** The folder that the document's relative references start in. Shared data and components have none. */
  folder?: string;
  /** The site's own address, for references that spell it out. */
  siteUrl?: string;
}

/** Keys that hold words: there, "logo.png" is a mention and no reference. */
const WORDING = /^(title|slug|tags|name|alt|caption|text|content|code|(meta|label)\w*|\w+Text)$/;
const CODE_BLOCKS = ['code', 'teX'];
const IN_MARKUP = new RegExp(
  [
    // Code samples are matched so that they are passed over.
    '```[^]*?```|`[^`\\n]+`|<code>[^<]*',
    `(?<=\\b(?:href|src|poster)=")(?<quoted>[^"<>]+)`,
    `(?<=\\b(?:href|src|poster)='|\\]\\(<)(?<enclosed>[^'<>]+)`,
    `(?<=\\]\\(|\\]: |url\\(["']?)(?<bare>[^\\s"'()<>]+)`,
    `(?<=^|[\\s"'(,=])(?<rooted>(?:/|https?://)[^\\s"'()<>,]*[^\\s"'()<>,.;:!])`,
  ].join('|'),
  'g',
);

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // A bare "%" is part of the name.
  }
}

/** One reference, pointing at the file's new place if it pointed at the old one. */
function retargeted(reference: string, { from, to, folder, siteUrl }: Relink): string {
  const origin = siteUrl && reference.startsWith(`${siteUrl}/`) ? siteUrl : '';
  const [path = ''] = reference.slice(origin.length).split(/[?#]/, 1);
  const rest = reference.slice(origin.length + path.length);
  const isRooted = path.startsWith('/');
  if (path.startsWith('//') || (!isRooted && (folder === undefined || path.includes('://'))))
    return reference;
  const meant = [path, decoded(path)].map((form) => posix.join(isRooted ? '/' : folder!, form).normalize());
  if (!meant.includes(from.normalize())) return reference;
  const staysRelative = !isRooted && posix.dirname(from) === posix.dirname(to);
  const next = staysRelative ? path.slice(0, path.lastIndexOf('/') + 1) + posix.basename(to) : to;
  return origin + next + rest;
}

function relinkText(key: string, text: string, relink: Relink): string {
  if (!text.includes(posix.extname(relink.from))) return text;
  const whole = WORDING.test(key) ? text : retargeted(text, relink);
  if (whole !== text) return whole;
  const inMarkup = text.replace(IN_MARKUP, (found, ...groups: unknown[]) =>
    groups.slice(0, 4).some(Boolean) ? retargeted(found, relink) : found,
  );
  // File fields of themes take lists with commas.
  const isList = !WORDING.test(key) && inMarkup.split(',').every((item) => /\.[\w*]+$/.test(item.trim()));
  return isList
    ? inMarkup.replace(/[^,\s][^,]*/g, (item) =>
        item.replace(item.trim(), () => retargeted(item.trim(), relink)),
      )
    : inMarkup;
}

function relinkValue(key: string, value: unknown, relink: Relink): unknown {
  if (typeof value === 'string') return relinkText(key, value, relink);
  if (typeof value !== 'object' || value === null) return value;
  if (isRecord(value) && CODE_BLOCKS.includes(value['type'] as string)) return value;
  const entries = Object.entries(value);
  const items = entries.map(([name, item]) => relinkValue(Array.isArray(value) ? key : name, item, relink));
  if (items.every((item, index) => item === entries[index]?.[1])) return value;
  return Array.isArray(value)
    ? items
    : Object.fromEntries(entries.map(([name], index) => [name, items[index]]));
}

/** Fields with their references to a file redirected. Without such a reference, it is the same object. */
export function relinkFields(fields: Fields, relink: Relink): Fields {
  return relinkValue('', fields, relink) as Fields;
}
