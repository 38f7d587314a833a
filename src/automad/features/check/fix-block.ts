import { type Fault, todo } from '../../../audit/rules.js';
import { isRecord } from '../../../common/records.js';
import { isMap, mapStrings, roleOf, rulesOf } from '../../content/block-types.js';
import { type Block, dataOf, isSection, typeOf, withData } from '../../content/blocks.js';
import { escapeAttribute } from '../../content/escaping.js';
import { mapReferences } from '../../content/references/references.js';
import { type Fields, textOf } from '../../model/document.js';
import { resizedImagesOf } from './remote-images.js';
import { repairedMarkup } from './fix-markup.js';

function tunesOf(block: unknown): Fields {
  return isRecord(block) && isRecord(block['tunes']) ? block['tunes'] : {};
}

/** A field with each reference to `from` leading to `to`. A rendered address has been resolved, so its end counts. */
export function retargeted(
  field: string,
  value: unknown,
  { from, to }: { from: string; to: string },
): unknown {
  const isMeant = (target: string): boolean =>
    target === from ||
    (!target.startsWith('/') && from.endsWith(target.startsWith('#') ? target : `/${target}`));
  return mapReferences({ [field]: value }, ({ target }) => {
    if (!isMeant(target)) return undefined;
    return to.startsWith('#') ? target.replace(/#.*/s, () => to) : to + (/[?#].*/s.exec(target)?.[0] ?? '');
  })[field];
}

/** What an image block, a gallery or a slideshow shows, as HTML that Automad leaves alone. */
function asFigure(block: unknown): Block {
  const { alt, link, openInNewTab, caption } = dataOf(block);
  const images = resizedImagesOf(block)
    .map((url) => `<img src="${url}" alt="${textOf(alt).replaceAll('"', '&quot;')}">`)
    .join('');
  const linked = link
    ? `<a href="${textOf(link)}"${openInNewTab ? ' target="_blank"' : ''}>${images}</a>`
    : images;
  const code = `<figure>${linked}${caption ? `<figcaption>${textOf(caption)}</figcaption>` : ''}</figure>`;
  return { ...(block as Block), type: 'raw', data: { code } };
}

/** Keeps every value: one of the wrong kind is converted, or handed over in a placeholder. */
function mended(block: unknown, type: string): Block {
  const data: Fields = isRecord(block) ? { ...dataOf(block) } : { text: textOf(block) };
  if (Array.isArray(data['items']))
    data['items'] = data['items'].map((item) =>
      typeof item === 'string' ? { content: item, items: [] } : item,
    );
  for (const [key, rule] of Object.entries(rulesOf(type) ?? {})) {
    const value = data[key] ?? undefined;
    if (value === undefined) data[key] = rule.required ? todo(rule.expects) : rule.fallback;
    else if (value !== '' && !rule.accepts(value))
      data[key] = todo(`${JSON.stringify(value)} as ${rule.expects}`);
  }
  const tunes = isRecord(block) && isMap(block['tunes']) ? block['tunes'] : {};
  return { ...(isRecord(block) && block), type, data, tunes };
}

function ownKeysRepaired(block: unknown, fault: Fault): unknown {
  const { target, attributes = {}, tag, data } = fault.repair ?? {};
  const type = typeOf(block);
  if (data) return withData(block, data);
  if (target) {
    const alone = isSection(type) ? withData(block, { content: undefined }) : block;
    const [changed] = (retargeted('+', { blocks: [alone] }, target) as { blocks: unknown[] }).blocks;
    return withData(block, {
      ...dataOf(changed),
      ...(isSection(type) && { content: dataOf(block)['content'] }),
    });
  }
  if (type === 'header' && tag) return withData(block, { level: Number(tag[1]) });
  if (type === 'image' && attributes['alt'] && fault.element?.name !== 'img')
    return withData(block, { alt: escapeAttribute(attributes['alt'], 'once') });
  if (attributes['id'] && (type === 'header' || tunesOf(block)['id'] === fault.text))
    return { ...(block as Block), tunes: { ...tunesOf(block), id: attributes['id'] } };
  const markup = Object.entries(dataOf(block)).filter(([key]) =>
    /^(html|markup|snippet)$/.test(roleOf(type, key) ?? ''),
  );
  return withData(
    block,
    Object.fromEntries(
      markup.map(([key, value]) => [key, mapStrings(value, (text) => repairedMarkup(text, fault))]),
    ),
  );
}

/** A stored block with all its faults repaired. A change of type comes last, since the others name its keys. */
export function repairedBlock(stored: unknown, faults: Fault[]): unknown {
  const type = faults.find(({ repair }) => repair?.asType)?.repair?.asType;
  const block = faults.reduce(ownKeysRepaired, type ? mended(stored, type) : stored);
  return faults.some(({ repair }) => repair?.asFigure) ? asFigure(block) : block;
}

/** What `set` takes to give `before` the values of `after`, for the keys in which `wanted` differs. */
export function keysToSet(before: unknown, wanted: unknown, after: unknown): Fields {
  const type = typeOf(before);
  const changed = Object.keys(dataOf(wanted)).filter(
    (key) => JSON.stringify(dataOf(wanted)[key]) !== JSON.stringify(dataOf(before)[key]),
  );
  const exact = (key: string, value: unknown): unknown =>
    roleOf(type, key) === 'html' ? mapStrings(value, (html) => ({ html })) : value;
  const data = Object.fromEntries(changed.map((key) => [key, exact(key, dataOf(after)[key])]));
  const { id } = tunesOf(after);
  return (before as Block).tunes === (wanted as Block).tunes ? data : { ...data, tunes: { id } };
}
