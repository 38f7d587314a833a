import { type Element, isText } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import type { Flow, List } from './flow.js';
import type { HtmlSource } from './html-source.js';

// Word writes a list as paragraphs that start with their bullet, and Google Docs exports each level as a list of its own.

export interface ItemPlace {
  /** 0 is the top. */
  level: number;
  ordered: boolean;
  number?: number;
}

const BULLET = /^\s*([·•§o▪◦Ø\uf000-\uf0ff-]|\(?\w{1,4}(?:\.\d+)*[.)])\s+/;

/** For a paragraph that is an item in Word: its place. Its bullet is taken out of the element. */
export function takeWordBullet(paragraph: Element, source: HtmlSource): ItemPlace | undefined {
  const level = /level(\d)/.exec(source.style(paragraph, 'mso-list') ?? '')?.[1];
  if (!level && !paragraph.attribs['class']?.startsWith('MsoList')) return undefined;
  const marked = DomUtils.findOne(
    (inner) => source.style(inner, 'mso-list') === 'ignore',
    paragraph.children,
  );
  const texts = DomUtils.filter(isText, paragraph.children).filter(isText);
  const bullet = marked
    ? DomUtils.textContent(marked)
    : BULLET.exec(texts.map(({ data }) => data).join(''))?.[0];
  if (bullet === undefined && !level) return undefined;
  if (marked) DomUtils.removeElement(marked);
  let left = marked ? 0 : (bullet?.length ?? 0);
  for (const text of texts) [text.data, left] = [text.data.slice(left), Math.max(0, left - text.data.length)];
  const number = /(\d+)\D*$/.exec(bullet?.slice(0, 40) ?? '')?.[1];
  return {
    level: Number(level ?? 1) - 1,
    ordered: /\w[.)]|\d/.test(bullet ?? ''),
    number: number === undefined ? undefined : Number(number),
  };
}

export function docsLevel({ attribs }: Element): number | undefined {
  const level = /\blst-kix_\w+-(\d)/.exec(attribs['class'] ?? '')?.[1];
  return level === undefined ? undefined : Number(level);
}

/** Adds an item to the list with which `flows` ends, or starts one. */
export function addItem(flows: Flow[], { level, ordered, number }: ItemPlace, item: Flow[]): void {
  const last = flows.at(-1);
  if (last?.kind === 'list' && level > 0 && last.items.length > 0)
    return addItem(last.items.at(-1)!, { level: level - 1, ordered, number }, item);
  const goesOn = (list: List): boolean =>
    list.ordered === ordered && (number === undefined || number === list.start + list.items.length);
  if (last?.kind === 'list' && goesOn(last)) last.items.push(item);
  else flows.push({ kind: 'list', ordered, start: number ?? 1, items: [item] });
}
