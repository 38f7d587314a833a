import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { decodeHTMLStrict } from 'entities/decode';
import { SaxesParser } from 'saxes';
import type { Call } from '../../../common/call.js';
import { errnoOf, ToolError } from '../../../common/errors.js';
import { collectGarbageSooner } from '../../../common/memory.js';
import type { Located } from '../../../workspace/workspace.js';

const LARGE_EXPORT_BYTES = 10 * 1024 * 1024;
const LARGEST_EXPORT_BYTES = 1024 ** 3;
const LARGEST_VALUE_CHARACTERS = 32 * 1024 * 1024;
/** All else, and so every address of an author or a commenter, is never read. */
const FIELDS = [
  'title',
  'link',
  'guid',
  'excerpt:encoded',
  'wp:post_id',
  'wp:post_date',
  'wp:post_date_gmt',
  'wp:post_name',
  'wp:status',
  'wp:post_parent',
  'wp:menu_order',
  'wp:post_type',
  'wp:post_password',
  'wp:is_sticky',
  'wp:attachment_url',
] as const;
const WANTED = new Set<string>(FIELDS);
const WANTED_META = /^(_thumbnail_id|_wp_attachment_image_alt|_wp_old_(slug|date)|footnotes)$/;
export const SEO_DESCRIPTION = /(metadesc|seo\w*_desc(ription)?|math_description|genesis_description)$/;
/** A field that starts with "_" is WordPress's or a plugin's own, but these hold what an author has set. */
const AUTHORS_META = /^(?!_)|^_elementor_data$|^_.*(seo\w*_title|noindex|canonical)$/;

export interface Item extends Partial<Record<(typeof FIELDS)[number], string>> {
  where: string;
  /** Bytes take half the room of a string, and none of the heap. */
  content?: Buffer;
  terms: [taxonomy: string, name: string][];
  meta: [key: string, value: string][];
  /** The names of the filled fields whose values are not read. */
  otherMeta: string[];
  comments: number;
}

export interface Export {
  items: Item[];
  /** The addresses of the site. */
  homes: string[];
  authors: number;
}

export function isExport({ real }: Located): boolean {
  const [file, start] = [openSync(real, 'r'), Buffer.alloc(8192)];
  readSync(file, start);
  closeSync(file);
  return /wordpress\.org\/export\/|<wp:/.test(start.toString());
}

function parserFor(name: string, into: Export): SaxesParser {
  const parser = new SaxesParser({ fileName: name });
  // Plugins write the entities of HTML.
  parser.ENTITIES = new Proxy(
    {},
    { get: (_none, entity: string) => /^[^&]+$|^&$/.exec(decodeHTMLStrict(`&${entity};`))?.[0] },
  );
  const open: string[] = [];
  let [text, taxonomy, metaKey] = ['', '', ''];
  let item: Item | undefined;
  const addText = (more: string): void => {
    if ((text += more).length > LARGEST_VALUE_CHARACTERS) parser.fail('one value is over 32 MB.');
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name: element, attributes }) => {
    // Markup that was not escaped is part of its value.
    if (item && open.length > 3 && !/^wp:(postmeta|comment)$/.test(open[3]!)) {
      if (open[3] === 'content:encoded') parser.fail('content holds markup outside of CDATA.');
    } else text = '';
    open.push(element);
    if (element === 'category') taxonomy = (attributes as Record<string, string>)['domain'] ?? 'category';
    if (element === 'item' && open.length === 3)
      item = {
        where: `${posix.basename(name)}:${parser.line}`,
        terms: [],
        meta: [],
        otherMeta: [],
        comments: 0,
      };
  });
  parser.on('closetag', ({ name: element }) => {
    open.pop();
    // A piece of a string would keep the whole chunk of the file in memory.
    const value = (): string => Buffer.from(text.trim()).toString();
    if (!item) {
      if (open.length === 2 && /^(link|wp:base_blog_url)$/.test(element)) into.homes.push(value());
      if (element === 'wp:author') into.authors += 1;
    } else if (open.length === 2) {
      into.items.push(item);
      item = undefined;
    } else if (open[3] === 'wp:postmeta') {
      if (element === 'wp:meta_key') metaKey = value();
      else if (WANTED_META.test(metaKey) || SEO_DESCRIPTION.test(metaKey)) item.meta.push([metaKey, value()]);
      else if (AUTHORS_META.test(metaKey) && text.trim()) item.otherMeta.push(metaKey);
    } else if (open.length > 3) return;
    else if (element === 'content:encoded') item.content = Buffer.from(text);
    else if (element === 'category') item.terms.push([taxonomy, value()]);
    else if (element === 'wp:comment') item.comments += 1;
    else if (WANTED.has(element)) item[element as (typeof FIELDS)[number]] = value();
  });
  parser.on('error', ({ message }) => {
    throw new ToolError('VALIDATION', `${message} Repair that line, or export the site again.`);
  });
  return parser;
}

/** Streams one file into an export. */
export async function readExportFile(file: Located, into: Export, call: Call): Promise<void> {
  const { size } = statSync(file.real);
  if (size > LARGEST_EXPORT_BYTES)
    throw new ToolError('VALIDATION', `${file.path} is over 1 GB. Export the site in parts, by date.`);
  if (!isExport(file))
    throw new ToolError(
      'VALIDATION',
      `${file.path}:1: this is no WordPress export in UTF-8. Make one under Tools, Export.`,
    );
  if (size > LARGE_EXPORT_BYTES) collectGarbageSooner();
  const parser = parserFor(file.path, into);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let done = 0;
  for await (const chunk of createReadStream(file.real, { signal: call.signal }) as AsyncIterable<Buffer>) {
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: true });
    } catch (error) {
      if (errnoOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
      const line =
        parser.line +
        chunk
          .toString()
          .replace(/^\uFFFD+/, '')
          .split('\uFFFD')[0]!
          .split('\n').length -
        1;
      throw new ToolError('VALIDATION', `${file.path}:${line}: this is not UTF-8. Save the file as UTF-8.`);
    }
    // WordPress writes control characters that XML forbids, and a plugin's blank lines ahead of the declaration.
    if (done === 0) text = text.replace(/^(\s+)<\?xml[^>]*>/, '$1');
    parser.write(text.replace(/[^\P{Cc}\t\r\n\u0085]|[\uFFFE\uFFFF]/gu, ''));
    call.progress((done += chunk.length), size, `Reading ${file.path}`);
  }
  parser.close();
}
