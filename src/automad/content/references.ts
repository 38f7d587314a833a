import { decodeHTMLAttribute } from 'entities/decode';
import { type Fields, textOf } from '../model/document.js';
import { rulesOf, stringsOf } from './block-types.js';
import { dataOf, typeOf, walkBlocks } from './blocks.js';

export interface Reference {
  /** `image` and `file` (a video) name files, relative to the page's folder or to the site's root. */
  kind: 'link' | 'image' | 'file' | 'component';
  /** A URL or path as written, or a component's id. */
  target: string;
  /** What `block_id` takes. */
  blockId: string;
  /** The alternative text of an image that can have one. */
  alt?: string;
}

type Found = Omit<Reference, 'blockId'>;

function attribute(tag: string, name: string): string | undefined {
  const match = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, 'i').exec(tag);
  return match ? decodeHTMLAttribute(match[1] ?? match[2] ?? match[3]!) : undefined;
}

function inHtml(html: string): Found[] {
  return [...html.matchAll(/<(a|img)\s[^<>]*>/gi)].map(([tag, name]) =>
    name!.toLowerCase() === 'a'
      ? { kind: 'link', target: attribute(tag, 'href') ?? '' }
      : { kind: 'image', target: attribute(tag, 'src') ?? '', alt: attribute(tag, 'alt') ?? '' },
  );
}

/** The links and images of a text that Automad renders as Markdown or HTML: a raw block or a text field. */
export function markupReferences(markup: string): Found[] {
  const prose = markup.replace(/```[^]*?```|`[^`\n]+`/g, '');
  const inMarkdown = [...prose.matchAll(/(?:!\[([^[\]]*))?\]\(<?([^\s()<>]+)/g)].map(
    ([, alt, target]): Found =>
      alt === undefined ? { kind: 'link', target: target! } : { kind: 'image', target: target!, alt },
  );
  return [...inHtml(prose), ...inMarkdown].filter(({ target }) => target !== '');
}

function inBlock(block: unknown): Found[] {
  const type = typeOf(block);
  const data = dataOf(block);
  if (type === 'component') return stringsOf(data['id']).map((target) => ({ kind: 'component', target }));
  // The link of a button without text is not on the page.
  const isShown = (key: string): boolean => type !== 'buttons' || Boolean(data[key.replace('Link', 'Text')]);
  const alt = type === 'image' ? stringsOf(data['alt']).join('') : undefined;
  return Object.entries(rulesOf(type) ?? {}).flatMap(([key, { role }]) =>
    stringsOf(isShown(key) && data[key]).flatMap((value): Found[] => {
      if (role === 'html') return inHtml(value);
      if (role === 'markup') return markupReferences(value);
      if (role === 'image') return [{ kind: role, target: value, alt }];
      return role === 'link' || role === 'file' ? [{ kind: role, target: decodeHTMLAttribute(value) }] : [];
    }),
  );
}

/** Everything that the blocks of a stored field point at, nested ones included. */
export function fieldReferences(stored: unknown): Reference[] {
  return walkBlocks(stored).flatMap(({ block, handle }) =>
    inBlock(block)
      .filter(({ target }) => target !== '')
      .map((found) => ({ ...found, blockId: handle })),
  );
}

/** Where the links of a page, the shared data or the components lead. */
export function linkTargets(fields: Fields): string[] {
  return Object.entries(fields)
    .flatMap(([name, value]) => {
      if (name === 'components' && Array.isArray(value)) return value.flatMap(fieldReferences);
      return name.startsWith('+') ? fieldReferences(value) : markupReferences(textOf(value));
    })
    .flatMap(({ kind, target }) => (kind === 'link' ? target : []));
}
