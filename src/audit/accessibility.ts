import { didYouMean } from '../common/near-matches.js';
import type { Element, Outline } from './outline.js';
import { type Fault, quoted } from './rules.js';

const LEAST_CONTRAST = 4.5;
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

/** An element as a person would look for it. */
export function described({ name, attributes }: Element): string {
  const key = ['src', 'href', 'id', 'name', 'class'].find((candidate) => attributes[candidate]);
  return key ? `<${name} ${key}=${quoted(attributes[key]!.replace(/\?m=\d+$/, ''))}>` : `<${name}>`;
}

/** Automad's image block always writes alt, so there an empty one means that nobody filled it in. */
export function undescribedImage(file: string): Fault {
  return {
    rule: 'a11y/img-alt',
    severity: 'warning',
    message: `The image ${quoted(file.slice(file.lastIndexOf('/') + 1).replace(/\?.*/, ''))} has no alt text.`,
    hint: 'Describe it: ![alt text](file).',
  };
}

function luminance(hex: string): number {
  const digits = hex.length === 3 ? hex.replace(/./g, '$&$&') : hex;
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const value = parseInt(digits.slice(index * 2, index * 2 + 2), 16) / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0);
}

function contrastOf(style: string): number | undefined {
  const text = /(?:^|;)\s*color\s*:\s*#([\da-f]{6}|[\da-f]{3})\b/i.exec(style)?.[1];
  const ground = /(?:^|;)\s*background(?:-color)?\s*:\s*#([\da-f]{6}|[\da-f]{3})\b/i.exec(style)?.[1];
  if (!text || !ground) return undefined;
  const both = [luminance(text) + 0.05, luminance(ground) + 0.05];
  return Math.max(...both) / Math.min(...both);
}

function hasAriaName({ attributes }: Element): boolean {
  return ['aria-label', 'aria-labelledby', 'title'].some((name) => attributes[name]?.trim());
}

function faultOf(element: Element, labelled: Set<string | undefined>): Fault | undefined {
  const { name, attributes } = element;
  if (name === 'img' && attributes['alt'] === undefined)
    return { rule: 'a11y/img-alt', message: `${described(element)} has no alt.` };
  if (name === 'am-img-loader' && !attributes['alt']?.trim())
    return undescribedImage(attributes['src'] ?? attributes['image'] ?? '');
  const isOperable = name === 'button' || (name === 'a' && 'href' in attributes);
  if (isOperable && !element.text && !hasAriaName(element) && attributes['aria-hidden'] !== 'true')
    return { rule: 'a11y/accessible-name', message: `${described(element)} has no name to read out.` };
  if (!CONTROLS.has(name) || NEEDS_NO_LABEL.test(attributes['type'] ?? '')) return undefined;
  if (element.inLabel || hasAriaName(element) || labelled.has(attributes['id'] ?? '')) return undefined;
  return { rule: 'a11y/form-label', message: `${described(element)} has no label.` };
}

function* attributeFaults(element: Element, ids: Set<string>): Generator<Fault> {
  const { id, tabindex, role, style } = element.attributes;
  if (id && ids.has(id))
    yield { rule: 'a11y/duplicate-id', message: `The id ${quoted(id)} repeats.`, text: id };
  if (id) ids.add(id);
  if (Number(tabindex) > 0)
    yield { rule: 'a11y/tabindex', message: `${described(element)} has tabindex ${Number(tabindex)}.` };
  // Several roles are fallbacks, of which a browser takes the first that it knows.
  const roles = role?.toLowerCase().match(/\S+/g);
  if (roles?.every((one) => !ROLES.has(one) && !ROLE_OF_A_MODULE.test(one))) {
    const hint = didYouMean(roles[0], ROLES).trim() || undefined;
    yield { rule: 'a11y/aria-role', message: `${quoted(role!)} is not a role.`, hint };
  }
  const contrast = style ? contrastOf(style) : undefined;
  if (contrast && contrast < LEAST_CONTRAST) {
    const message = `${described(element)} has a contrast of ${Math.floor(contrast * 10) / 10}:1, under 4.5:1.`;
    yield { rule: 'a11y/color-contrast', message };
  }
}

function* headingFaults(elements: Element[]): Generator<Fault> {
  const rule = 'a11y/heading-order';
  let last = 0;
  let hasTop = false;
  for (const element of elements) {
    if (element.text === undefined || element.name[0] !== 'h') continue;
    const level = Number(element.name[1]);
    if (level === 1 && hasTop) yield { rule, message: `${quoted(element.text)} is a second h1.`, element };
    if (last > 0 && level > last + 1)
      yield { rule, message: `The h${level} ${quoted(element.text)} follows an h${last}.`, element };
    hasTop ||= level === 1;
    last = level;
  }
  if (!hasTop) yield { rule, message: 'The page has no h1.' };
}

export function* accessibilityFaults({ elements }: Outline): Generator<Fault> {
  const labelled = new Set(
    elements.filter(({ name }) => name === 'label').map(({ attributes }) => attributes['for'] || undefined),
  );
  const ids = new Set<string>();
  for (const element of elements) {
    const fault = faultOf(element, labelled);
    if (fault) yield { ...fault, element };
    for (const other of attributeFaults(element, ids)) yield { ...other, element };
  }
  yield* headingFaults(elements);
  const isLandmark = ({ name, attributes }: Element): boolean =>
    LANDMARKS.has(name) || LANDMARK_ROLE.test(attributes['role'] ?? '');
  if (!elements.some(isLandmark))
    yield { rule: 'a11y/landmark', message: 'The page has no main, nav, header, footer or aside.' };
}
