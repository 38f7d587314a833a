import { type ChildNode, type Element, isComment, isTag, Text } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Part, Picture, Relink } from '../../source.js';
import { linkTo, plainText, tag } from '../../text.js';
import type { Context } from './markup.js';

const ADDRESSES = ['href', 'src', 'poster', 'data'];
const STRUCTURE =
  /(?:^|\s)wp-block-(gallery|jetpack-tiled-gallery|jetpack-slideshow|columns|media-text|buttons?|embed|video|html)(?=\s|$)/;
const WRAPPER = /^(div|section|article|main|aside|header|footer|center|figure)$/;
const LOOK = /\bhas-[\w-]*(color|background|font-size|align)|\balign(left|right|center)/;
const DEEPEST = 150;

function htmlOf(nodes: ChildNode | ChildNode[]): string {
  return DomUtils.getOuterHTML(nodes, { encodeEntities: 'utf8' });
}

function hasClass({ attribs }: Element, name: string): boolean {
  return attribs['class']?.split(/\s+/).includes(name) ?? false;
}

function all(inside: Element, name: string): Element[] {
  return DomUtils.getElementsByTagName(name, inside.children);
}

function captionOf(element: Element | null | undefined): string {
  const caption = element?.children.filter(isTag).find(({ name }) => name === 'figcaption');
  return caption ? htmlOf(caption.children) : '';
}

function pictureOf(image: Element, gallery: Element): Picture {
  let holder = image.parent as Element;
  while (holder !== gallery && holder.name !== 'figure') holder = holder.parent as Element;
  const { src = '', alt = '' } = image.attribs;
  return { src, alt, caption: holder === gallery ? '' : captionOf(holder) };
}

function structureOf(element: Element): string | undefined {
  return STRUCTURE.exec(element.attribs['class'] ?? '')?.[1];
}

function shareOf({ attribs }: Element): number | undefined {
  return Number(/flex-basis:\s*([\d.]+)%/.exec(attribs['style'] ?? '')?.[1]) / 100 || undefined;
}

/** Undefined where the element lacks what its class promises. */
function structured(element: Element, depth: number): Part | undefined {
  const [html, caption] = [htmlOf(element), captionOf(element)];
  const kind = structureOf(element);
  if (kind === 'html') return { kind: 'custom', html: htmlOf(element.children) };
  if (kind === 'embed' || kind === 'video') {
    const url = all(element, 'video')[0]?.attribs['src'] ?? all(element, 'a')[0]?.attribs['href'];
    return url ? { kind: all(element, 'video')[0] ? 'video' : 'embed', url, caption, html } : undefined;
  }
  if (kind?.startsWith('button')) {
    const buttons = all(element, 'a').map(({ children, attribs }) => ({
      text: htmlOf(children),
      link: attribs['href'] ?? '',
      newTab: attribs['target'] === '_blank',
    }));
    return buttons.length > 0 ? { kind: 'buttons', buttons, html } : undefined;
  }
  if (kind === 'columns' || kind === 'media-text') {
    const cells = element.children.filter((child) => isTag(child) || DomUtils.textContent(child).trim());
    const columns = cells.map((cell) => ({
      share: isTag(cell) ? shareOf(cell) : undefined,
      parts: split([cell], depth + 1),
    }));
    return { kind: 'columns', columns, html };
  }
  const pictures = all(element, 'img').map((image) => pictureOf(image, element));
  return pictures.length > 0 ? { kind: 'gallery', pictures, caption, html } : undefined;
}

/** Cuts HTML around the structures that are not inside a list, a table or the like. */
function split(nodes: ChildNode[], depth: number, parts: Part[] = []): Part[] {
  for (const node of nodes) {
    const isOpen =
      isTag(node) &&
      depth < DEEPEST &&
      !('hidden' in node.attribs || /display:\s*none/.test(node.attribs['style'] ?? ''));
    const part = isOpen && structureOf(node) && structured(node, depth);
    const last = parts.at(-1);
    if (part) parts.push(part);
    else if (
      isOpen &&
      WRAPPER.test(node.name) &&
      DomUtils.existsOne((inner) => !!structureOf(inner), node.children)
    )
      split(node.children, depth + 1, parts);
    else if (last?.kind === 'html') last.html += htmlOf(node);
    else if (htmlOf(node).trim()) parts.push({ kind: 'html', html: htmlOf(node) });
  }
  return parts;
}

function replaceWith(element: Element, html: string): void {
  for (const node of parseDocument(html).children.toReversed()) DomUtils.append(element, node);
  DomUtils.removeElement(element);
}

/** Makes what only WordPress's scripts and styles show into plain HTML. */
function tidy(element: Element, { site, lose }: Context): void {
  const { name, attribs } = element;
  const background = /background-image:\s*url\(['"]?([^'")]+)/.exec(attribs['style'] ?? '')?.[1];
  if (background && /wp-block-cover/.test(attribs['class'] ?? ''))
    DomUtils.prependChild(
      element,
      parseDocument(tag('img', { src: background, alt: attribs['aria-label'] })).children[0]!,
    );
  if (hasClass(element, 'wp-block-embed__wrapper') && !element.children.some(isTag))
    replaceWith(element, linkTo(DomUtils.textContent(element).trim()));
  // The file's own link stands beside its preview.
  if (hasClass(element, 'wp-block-file__embed')) DomUtils.removeElement(element);
  if (hasClass(element, 'wp-block-file__button')) DomUtils.prepend(element, new Text(' '));
  if (hasClass(element, 'wp-block-verse'))
    replaceWith(element, tag('p', {}, htmlOf(element.children).trim().replaceAll('\n', '<br>')));
  for (const child of element.children.filter(isComment)) DomUtils.removeElement(child);
  // A block keeps its id, and a paragraph is the one block that is saved without a class.
  if (name === 'p' && attribs['id']) attribs['class'] = `${attribs['class'] ?? ''} wp-block-paragraph`;
  if (name !== 'img') return;
  const id = /\bwp-image-(\d+)/.exec(attribs['class'] ?? '')?.[1];
  attribs['alt'] ||= (id && site.picture(id)?.alt) || '';
  attribs['src'] = attribs['data-src'] ?? attribs['data-lazy-src'] ?? attribs['src'] ?? '';
  // A title is a tooltip, often the file's name, and would pass for a caption.
  if (attribs['title'] && attribs['title'] !== attribs['alt'])
    lose('field', `image title: ${attribs['title']}`);
  for (const key of Object.keys(attribs)) if (/^(data-|(srcset|sizes|title)$)/.test(key)) delete attribs[key];
}

/** The parts of a post, with the addresses that they have on the new site. */
export async function partsOf(html: string, relink: Relink, context: Context): Promise<Part[]> {
  const document = parseDocument(html);
  const elements = (): Element[] => DomUtils.findAll(() => true, document.children);
  for (const element of elements()) tidy(element, context);
  const changes = elements().flatMap((element) =>
    ADDRESSES.filter((key) => element.attribs[key]).map(async (key) => {
      const address = await relink(element.attribs[key]!.trim(), element.name === 'img');
      if (address === null) DomUtils.replaceElement(element, new Text(element.attribs['alt'] ?? ''));
      else if (address) element.attribs[key] = address;
    }),
  );
  await Promise.all(changes);
  if (elements().some(({ attribs }) => attribs['style'] || LOOK.test(attribs['class'] ?? '')))
    context.lose('styling', plainText(context.item.title ?? ''));
  return split([...document.children], 0);
}
