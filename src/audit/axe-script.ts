import type { Element } from './outline.js';

/** The declaration of a stylesheet that gives a text its colour. */
export interface Declaration {
  /** Null for a style element. */
  sheet: string | null;
  selector: string;
  property: string;
  /** How many earlier rules of the sheet have the same selector and property. */
  earlier: number;
}

export interface Violation {
  rule: string;
  help: string;
  element: Element;
  contrast?: {
    text: string;
    ground: string;
    ratio: number;
    needed: string;
    /** True where transparency makes the text paler than its colour. */
    isBlended: boolean;
    declaration?: Declaration;
  };
}

/** Rules that we have ourselves, and that run on every page; and those that only Automad's own markup breaks. */
const LEFT_OUT =
  'image-alt link-name button-name label select-name document-title html-has-lang aria-roles duplicate-id-aria ' +
  'bypass link-in-text-block scrollable-region-focusable';

/**
 * A function that runs in the page after axe-core, and gives its violations. To learn which declaration wins the cascade, it changes
 * each candidate and sees whether the text follows. `preload` would make axe fetch stylesheets and media by itself.
 */
export const FIND_VIOLATIONS = String.raw`(async (onlyContrast) => {
  await new Promise((done) => setTimeout(done, 50));
  const still = new CSSStyleSheet();
  still.replaceSync('*,::before,::after{transition:none!important}');
  document.adoptedStyleSheets.push(still);
  for (const animation of document.getAnimations())
    if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();

  const { violations } = await axe.run(document, {
    runOnly: onlyContrast ? ['color-contrast'] : ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'],
    rules: Object.fromEntries('${LEFT_OUT}'.split(' ').map((id) => [id, { enabled: false }])),
    resultTypes: ['violations'], preload: false, iframes: false, elementRef: true, selectors: false,
  });

  const attempt = (action) => { try { return action(); } catch { return undefined; } };
  const inside = (holder) => [...(attempt(() => holder.cssRules) ?? [])].flatMap((rule) => [rule, ...inside(rule.styleSheet ?? rule)]);
  const rules = [...document.styleSheets].flatMap(inside).filter((rule) => rule.style && rule.selectorText);
  const PROBE = 'rgb(1, 2, 3)';
  const winner = (element, property) => rules.find((rule) => {
    const { style } = rule;
    const [value, priority] = [style.getPropertyValue(property), style.getPropertyPriority(property)];
    if (!value || !(rule.selectorText.includes('&') || attempt(() => element.closest(rule.selectorText)))) return false;
    style.setProperty(property, PROBE, priority);
    const wins = getComputedStyle(element).color === PROBE;
    style.setProperty(property, value, priority);
    return wins;
  });
  const declarationOf = (element, property, depth) => {
    const rule = depth < 10 && winner(element, property);
    if (!rule) return undefined;
    const variable = /^var\(\s*(--[\w-]+)/.exec(rule.style.getPropertyValue(property))?.[1];
    // A variable that also paints a ground must keep its value.
    const paints = ({ style }) => new RegExp('background[\\w-]*:[^;]*' + variable + '[\\s,)]').test(style.cssText);
    const deeper = variable && !rules.some(paints) && declarationOf(element, variable, depth + 1);
    const alike = rules.filter((other) => other.parentStyleSheet === rule.parentStyleSheet &&
      other.selectorText === rule.selectorText && other.style.getPropertyValue(property));
    return deeper || { sheet: rule.parentStyleSheet.href, selector: rule.selectorText, property, earlier: alike.indexOf(rule) };
  };
  const contrastOf = (element, { fgColor: text, bgColor: ground, contrastRatio: ratio, expectedContrastRatio: needed }) => {
    const own = new axe.commons.color.Color().parseString(getComputedStyle(element).color);
    return { text, ground, ratio, needed, isBlended: own.toHexString() !== text, declaration: declarationOf(element, 'color', 0) };
  };

  const seen = new Set();
  return violations.flatMap(({ id, help, nodes }) => nodes.flatMap(({ element, any }) => {
    const colours = id === 'color-contrast' ? any[0].data : undefined;
    const key = [id, element.localName, element.className, colours?.fgColor, colours?.bgColor].join();
    if (seen.has(key) || seen.add(key).size > 100) return [];
    const attributes = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value.slice(0, 2000)]));
    const text = element.textContent.replace(/\s+/g, ' ').trim().slice(0, 100);
    return { rule: id, help, element: { name: element.localName, attributes, text }, contrast: colours && contrastOf(element, colours) };
  }));
})`;
