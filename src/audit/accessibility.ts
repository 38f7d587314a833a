import { ALT_PLACEHOLDER } from '../common/placeholders.js';
import { contrastOf, inlineColours, LEAST_CONTRAST, readableOn, styleWithColour } from './contrast.js';
import type { Element, Outline } from './outline.js';
import { type Fault, quoted, type Repair, nearFinder, todo } from './rules.js';

const LANDMARKS = new Set(['main', 'nav', 'header', 'footer', 'aside']);
const LANDMARK_ROLE = /\b(main|navigation|banner|contentinfo|complementary)\b/;
const CONTROLS = new Set(['input', 'select', 'textarea']);
const NEEDS_NO_LABEL = /^(hidden|submit|reset|button|image)$/i;
/** The roles of WAI-ARIA 1.3 that authors may use. */
const ROLES = new Set(
  `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
  combobox comment complementary contentinfo definition deletion dialog directory document emphasis feed figure
  form generic grid gridcell group heading image img insertion link list listbox listitem log main mark marquee
  math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph
  presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator
  slider spinbutton status strong subscript suggestion superscript switch tab table tablist tabpanel term textbox
  time timer toolbar tooltip tree treegrid treeitem`.split(/\s+/),
);
const ROLE_OF_A_MODULE = /^(doc|graphics)-[a-z]+$/;
const DESCRIBE: Repair = { attributes: { alt: todo('what the image shows') } };
const NAME: Repair = { attributes: { 'aria-label': todo('what it is for') } };
const CONTENT = '@{ +main }';

/** An element as a person would look for it. */
export function described({ name, attributes }: Element): string {
  const key = ['src', 'href', 'id', 'name', 'class'].find((candidate) => attributes[candidate]);
  return key ? `<${name} ${key}=${quoted(attributes[key]!.replace(/\?m=\d+$/, ''))}>` : `<${name}>`;
}

export function describesNothing(alt: string): boolean {
  return ['', ALT_PLACEHOLDER].includes(alt.trim());
}

/** Automad's image block always writes alt, so there an empty one means that nobody filled it in. */
export function undescribedImage(file: string): Fault {
  return {
    rule: 'a11y/img-alt',
    severity: 'warning',
    message: `The image ${quoted(file.slice(file.lastIndexOf('/') + 1).replace(/\?.*/, ''))} has no alt text.`,
    hint: 'Describe it in alt, by pages.edit with set.',
    repair: DESCRIBE,
  };
}

function hasAriaName({ attributes }: Element): boolean {
  return ['aria-label', 'aria-labelledby', 'title'].some((name) => attributes[name]?.trim());
}

function faultOf(element: Element, labelled: Set<string | undefined>): Fault | undefined {
  const { name, attributes } = element;
  if (name === 'img' && attributes['alt'] === undefined)
    return { rule: 'a11y/img-alt', message: `${described(element)} has no alt.`, repair: DESCRIBE };
  if (
    name === 'am-img-loader'
      ? describesNothing(attributes['alt'] ?? '')
      : attributes['alt'] === ALT_PLACEHOLDER
  )
    return undescribedImage(attributes['src'] ?? attributes['image'] ?? '');
  const isOperable = name === 'button' || (name === 'a' && 'href' in attributes);
  if (isOperable && !element.text && !hasAriaName(element) && attributes['aria-hidden'] !== 'true')
    return {
      rule: 'a11y/accessible-name',
      message: `${described(element)} has no name to read out.`,
      repair: NAME,
    };
  if (!CONTROLS.has(name) || NEEDS_NO_LABEL.test(attributes['type'] ?? '')) return undefined;
  if (element.needsNoLabel || hasAriaName(element) || labelled.has(attributes['id'] ?? '')) return undefined;
  return { rule: 'a11y/form-label', message: `${described(element)} has no label.`, repair: NAME };
}

function* attributeFaults(element: Element, ids: Map<string, number>): Generator<Fault> {
  const { id, tabindex, role } = element.attributes;
  const times = id ? (ids.get(id) ?? 0) + 1 : 0;
  if (id) ids.set(id, times);
  // Automad makes up a callout's id, which nothing links to and nobody can change.
  if (id && times > 1 && !id.startsWith('am-callout-'))
    yield {
      rule: 'a11y/duplicate-id',
      message: `The id ${quoted(id)} repeats.`,
      text: id,
      repair: { attributes: { id: `${id}-${times}` } },
    };
  if (Number(tabindex) > 0)
    yield {
      rule: 'a11y/tabindex',
      message: `${described(element)} has tabindex ${Number(tabindex)}.`,
      repair: { attributes: { tabindex: '0' } },
    };
  // Several roles are fallbacks, of which a browser takes the first that it knows.
  const roles = role?.toLowerCase().match(/\S+/g);
  if (roles?.every((one) => !ROLES.has(one) && !ROLE_OF_A_MODULE.test(one))) {
    const { hint, nearest = todo('a WAI-ARIA role') } = nearFinder()(roles[0], ROLES);
    yield {
      rule: 'a11y/aria-role',
      message: `${quoted(role!)} is not a role.`,
      hint,
      repair: { attributes: { role: nearest } },
    };
  }
  const colours = inlineColours(element);
  const contrast = colours ? contrastOf(...colours) : Infinity;
  if (colours && contrast < LEAST_CONTRAST) {
    const message = `${described(element)} has a contrast of ${Math.floor(contrast * 10) / 10}:1, under 4.5:1.`;
    const style = styleWithColour(element, readableOn(colours[0], [colours[1]]));
    yield { rule: 'a11y/color-contrast', message, repair: { attributes: { style } } };
  }
}

function* headingFaults(elements: Element[]): Generator<Fault> {
  const rule = 'a11y/heading-order';
  let last = 0;
  let hasTop = false;
  for (const element of elements) {
    if (element.text === undefined || element.name[0] !== 'h') continue;
    const level = Number(element.name[1]);
    if (level === 1 && hasTop)
      yield { rule, message: `${quoted(element.text)} is a second h1.`, element, repair: { tag: 'h2' } };
    if (last > 0 && level > last + 1)
      yield {
        rule,
        message: `The h${level} ${quoted(element.text)} follows an h${last}.`,
        element,
        repair: { tag: `h${last + 1}` },
      };
    hasTop ||= level === 1;
    last = level;
  }
  if (!hasTop)
    yield {
      rule,
      message: 'The page has no h1.',
      repair: { find: CONTENT, replace: `<h1>@{ title }</h1>${CONTENT}` },
    };
}

export function* accessibilityFaults({ elements }: Outline): Generator<Fault> {
  const labelled = new Set(
    elements.filter(({ name }) => name === 'label').map(({ attributes }) => attributes['for'] || undefined),
  );
  const ids = new Map<string, number>();
  for (const element of elements) {
    const fault = faultOf(element, labelled);
    if (fault) yield { ...fault, element };
    for (const other of attributeFaults(element, ids)) yield { ...other, element };
  }
  yield* headingFaults(elements);
  const isLandmark = ({ name, attributes }: Element): boolean =>
    LANDMARKS.has(name) || LANDMARK_ROLE.test(attributes['role'] ?? '');
  if (!elements.some(isLandmark))
    yield {
      rule: 'a11y/landmark',
      message: 'The page has no main, nav, header, footer or aside.',
      repair: { find: CONTENT, replace: `<main>${CONTENT}</main>` },
    };
}
