import { Parser } from 'htmlparser2';

export const LONGEST_PAGE = 16 * 1024 * 1024;
export const DEEPEST_NESTING = 1000;
const LONGEST_TEXT = 400;

const READ_FOR_TEXT = /^(a|button|h[1-6]|title)$/;
/** What these hold is not prose, so it may show template syntax on purpose. */
const VERBATIM = new Set(['code', 'pre', 'kbd', 'samp', 'textarea', 'script', 'style', 'am-inline-tex']);
const TEMPLATE_TAG = /<@|@\{|<#/;

export interface Element {
  name: string;
  attributes: Record<string, string>;
  /** The start of what a screen reader says for a link, button, heading or title. */
  text?: string;
  /** True inside a label, and for what nobody sees or hears. */
  needsNoLabel?: boolean;
}

/** What the rules need of a page. */
export interface Outline {
  /** In source order, without what is inside `<template>`. */
  elements: Element[];
  title?: string;
  /** By name or property, in lower case. */
  meta: Map<string, Element>;
  /** Everything that a fragment can point at. */
  anchors: Set<string>;
  /** The first text that looks like a tag of Automad's template language. */
  templateTag?: string;
}

interface Scope {
  /** The innermost element whose text is being read. */
  reading?: Element;
  needsNoLabel: boolean;
  inMailBlock: boolean;
  inSvg: boolean;
  inert: boolean;
  verbatim: boolean;
}

function isHidden(attributes: Element['attributes']): boolean {
  const { hidden, style, 'aria-hidden': ariaHidden } = attributes;
  return (
    hidden !== undefined ||
    ariaHidden === 'true' ||
    (!!style && /display\s*:\s*none|visibility\s*:\s*hidden/i.test(style))
  );
}

function addText(element: Element | undefined, text: string | undefined): void {
  if (!element || !text || element.text!.length >= LONGEST_TEXT) return;
  element.text = (element.text + text).replace(/\s+/g, ' ').trimStart().slice(0, LONGEST_TEXT);
}

/** One pass and no tree, so that a check keeps up with the server. Undefined for a page past the limits. */
export function outlineOf(html: string): Outline | undefined {
  if (html.length > LONGEST_PAGE) return undefined;
  const outline: Outline = { elements: [], meta: new Map(), anchors: new Set() };
  const outer: Scope[] = [];
  let scope: Scope = { needsNoLabel: false, inMailBlock: false, inSvg: false, inert: false, verbatim: false };
  const mayLeak = TEMPLATE_TAG.test(html);
  const lookForTag = (text: string): void => {
    const at = text.search(TEMPLATE_TAG);
    if (at >= 0) outline.templateTag ??= /^.{2,60}?(@>|\}|#>)|^.{2,40}/.exec(text.slice(at, at + 64))![0];
  };

  const parser = new Parser({
    onopentag(name, attributes) {
      if (outer.push(scope) > DEEPEST_NESTING) return parser.pause();
      // A stylesheet hides the field with which Automad's mail block traps robots.
      const isTrap = scope.inMailBlock && attributes['name'] === 'nickname';
      const needsNoLabel = scope.needsNoLabel || name === 'label' || isTrap || isHidden(attributes);
      const element: Element = { name, attributes, needsNoLabel };
      if (READ_FOR_TEXT.test(name)) element.text = '';
      // An image block without alt text is a fault of its own, whose repair also names its link.
      addText(
        scope.reading,
        name === 'am-img-loader' ? 'image' : (attributes['alt'] ?? attributes['aria-label']),
      );
      if (!scope.inert) {
        outline.elements.push(element);
        if (attributes['id']) outline.anchors.add(attributes['id']);
        if (name === 'a' && attributes['name']) outline.anchors.add(attributes['name']);
        const key = name === 'meta' && (attributes['property'] ?? attributes['name'])?.toLowerCase();
        if (key && !outline.meta.has(key)) outline.meta.set(key, element);
        // Automad copies the first paragraph into the head, code examples included.
        if (mayLeak && !key) Object.entries(attributes).flat().forEach(lookForTag);
      }
      scope = {
        reading: element.text === undefined ? scope.reading : element,
        needsNoLabel,
        inMailBlock: scope.inMailBlock || name === 'am-mail',
        inSvg: scope.inSvg || name === 'svg',
        inert: scope.inert || name === 'template',
        verbatim: scope.verbatim || VERBATIM.has(name),
      };
    },
    ontext(text) {
      addText(scope.reading, text);
      if (mayLeak && !scope.verbatim) lookForTag(text);
    },
    onclosetag() {
      const { reading } = scope;
      scope = outer.pop() ?? scope;
      if (!reading || reading === scope.reading) return;
      addText(scope.reading, reading.text);
      reading.text = reading.text!.trim();
      if (reading.name === 'title' && !scope.inSvg) outline.title ??= reading.text;
    },
  });
  parser.end(html);
  return outer.length > DEEPEST_NESTING ? undefined : outline;
}
