import { type ChildNode, DomHandler, type Element, isComment, isText } from 'domhandler';
import { DomUtils, Parser } from 'htmlparser2';
import { unpublishedPart } from './html-unpublished.js';
import { standsAlone } from './inline-html.js';
import { DEEPEST_HTML, refuseOver } from './limits.js';

const names = (list: string): Set<string> => new Set(list.split(' '));

export const CONTAINERS = names(
  'html body div section article main header footer aside nav center address hgroup figure figcaption dl dd summary li',
);
export const PHRASES = names(
  'a abbr b bdi bdo big br cite code data del dfn em font i img ins kbd label mark nobr picture q rp rt ruby s samp small span strike strong sub sup time tt u var wbr',
);
const OBJECTS = names(
  'form script noscript iframe embed object video audio canvas svg math map template dialog button input select textarea fieldset progress meter',
);
const HEAD = names('head title meta base xml source colgroup col');
/** Traces of a whole page, a word processor or a browser's clipboard, whose styles nobody wrote on purpose. */
const PASTED =
  /<(?:html|head|body|HTML|HEAD|BODY)[\s>]|mso-|\bMso[A-Z]|docs-internal-guid|dir="ltr"|orphans:|font-family:|\dpt\b|(?:Start|End)Fragment|\[(?:end)?if\b|<!-- \/?wp:|wp-block-/;
const EMBED_CLASS =
  /twitter-|instagram-media|tiktok-embed|reddit-(?:embed|card)|bluesky-embed|mastodon-embed|\bfb-|codepen/;
const BOX_STYLE = /(?:^|;)\s*(?:background|border|position|display\s*:\s*(?:flex|grid))/i;
const LOOK_STYLE = /(?:^|;)\s*(?:color|background|border|text-align|float|(?:max-)?width|height)/i;
/** How many siblings are looked at. */
const NEARBY = 20;

class ShallowHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    refuseOver(
      DEEPEST_HTML,
      this.tagStack.length,
      'levels of HTML elements',
      'Close them, or flatten the content.',
    );
    super.onopentag(name, attributes);
  }
}

export function isElement(node: ChildNode | null | undefined): node is Element {
  return !!node && 'attribs' in node;
}

function isSpace(node: ChildNode): boolean {
  return isText(node) && node.data.trim() === '';
}

/** White space without a blank line. */
export function isJoint(node: ChildNode | undefined): boolean {
  return !!node && isText(node) && /^[ \t]*(\n[ \t]*)?$/.test(node.data);
}

function holds(element: Element, test: (inner: Element) => boolean): boolean {
  return DomUtils.existsOne(test, element.children);
}

/** Parsed HTML that knows which of its parts are content, which are to be kept exactly, and which are neither. */
export class HtmlSource {
  readonly nodes: ChildNode[];
  /** The ids that its own links lead to. */
  readonly linked = new Set<string>();
  /** The kinds of text that were taken out, because they are not for readers. */
  readonly withheld = new Set<string>();
  private readonly classStyles = new Map<string, string>();
  private readonly pasted = new Set<ChildNode>();
  /** Ids and classes that a style or a script of the HTML goes by. */
  private readonly styled = new Set<string>();
  private readonly scripted = new Set<string>();
  private readonly kept = new Map<Element, boolean>();

  constructor(readonly html: string) {
    const handler = new ShallowHandler(undefined, { withStartIndices: true, withEndIndices: true });
    new Parser(handler).end(html);
    this.nodes = this.published(handler.dom);
    for (const node of this.nodes) if (PASTED.test(this.slice(node))) this.pasted.add(node);
    for (const element of DomUtils.findAll(() => true, this.nodes)) this.index(element);
  }

  private published(nodes: ChildNode[]): ChildNode[] {
    return nodes.filter((node) => {
      if (!isElement(node)) return true;
      const part = unpublishedPart(node);
      if (part) this.withheld.add(part);
      else node.children = this.published(node.children);
      return !part;
    });
  }

  private index(element: Element): void {
    const { href = '' } = element.attribs;
    if (href.startsWith('#')) this.linked.add(href.slice(1));
    if (element.name !== 'script' && element.name !== 'style') return;
    const code = DomUtils.textContent(element);
    if (element.name === 'script')
      for (const [, name] of code.matchAll(/['"][#.]?([\w-]+)['"]/g)) this.scripted.add(name!);
    else if (!this.isPasted(element))
      for (const [, name] of code.matchAll(/[#.]([\w-]+)/g)) this.styled.add(name!);
    // Google Docs exports bold and italic as classes.
    else
      for (const [, name, rules] of code.matchAll(/(?<=^|[}\s])\.([\w-]+)\s*\{([^{}]*)\}/g))
        this.classStyles.set(name!, rules!);
  }

  slice({ startIndex, endIndex }: ChildNode): string {
    return this.html.slice(startIndex ?? 0, (endIndex ?? 0) + 1);
  }

  isPasted(node: ChildNode): boolean {
    return isElement(node.parent as ChildNode)
      ? this.isPasted(node.parent as Element)
      : this.pasted.has(node);
  }

  isClosed(element: Element): boolean {
    const source = this.slice(element).trimEnd();
    const endTag = source.slice(source.lastIndexOf('<'));
    return element.children.length === 0 && standsAlone(source)
      ? true
      : endTag.toLowerCase().replace(/\s/g, '') === `</${element.name}>`;
  }

  /** The last value that an element's classes and its style give a property. */
  style({ attribs }: Element, property: string): string | undefined {
    const rules = [
      ...(attribs['class']?.split(/\s+/) ?? []).map((name) => this.classStyles.get(name)),
      attribs['style'],
    ];
    const declaration = rules
      .join(';')
      .split(';')
      .findLast((rule) => rule.split(':')[0]!.trim().toLowerCase() === property);
    return declaration
      ?.slice(declaration.indexOf(':') + 1)
      .trim()
      .toLowerCase();
  }

  /** What belongs to the page or the program that the HTML came from. */
  isFrame(element: Element): boolean {
    const { name, attribs } = element;
    if (name === 'style' || name === 'link') return this.isPasted(element);
    return (
      HEAD.has(name) ||
      /^[vw]:/.test(name) ||
      (name === 'svg' && attribs['aria-hidden'] === 'true' && !!element.parent?.parent)
    );
  }

  /** Forms, scripts, widgets, and what the writer has styled on purpose. */
  isKept(node: ChildNode | null): boolean {
    if (!node) return false;
    if (!isElement(node)) {
      if (!isComment(node) || this.pasted.has(node) || /^\s*\/?wp:|\[(end)?if\b|Fragment/.test(node.data))
        return false;
      return this.isCommentKept(node);
    }
    if (!this.kept.has(node))
      this.kept.set(
        node,
        !this.isFrame(node) && (this.isWidget(node) || this.wrapsWidget(node) || this.isDesigned(node)),
      );
    return this.kept.get(node)!;
  }

  /** A comment goes with the element that it stands next to, unless a blank line parts them. */
  private isCommentKept(comment: ChildNode): boolean {
    const others = (['prev', 'next'] as const).flatMap((side) => {
      let other = comment[side];
      for (let steps = 0; other && steps < NEARBY && (isComment(other) || isJoint(other)); steps++)
        other = other[side];
      return isElement(other) ? other : [];
    });
    return others.length > 0
      ? others.some((other) => this.isKept(other))
      : !isElement(comment.parent as ChildNode);
  }

  private isWidget(element: Element): boolean {
    const { name, attribs } = element;
    if (OBJECTS.has(name)) return !(attribs['type'] === 'checkbox' && 'disabled' in attribs);
    if (name === 'style' || name === 'link' || name.includes('-')) return !name.startsWith('am-inline');
    if (name === 'html' || name === 'body') return false;
    const keys = Object.keys(attribs);
    if (
      keys.some((key) => /^(on|x-|v-|hx-|@|hidden$|markdown$)/.test(key)) ||
      EMBED_CLASS.test(attribs['class'] ?? '')
    )
      return true;
    if (this.style(element, 'display') === 'none') return true;
    const hasData = keys.some((key) => key.startsWith('data-'));
    if (!hasData && !attribs['id'] && !attribs['class']) return false;
    const isEmpty = element.children.every(isSpace);
    if (name === 'div' && isEmpty && (hasData || attribs['id'] || !this.isPasted(element))) return true;
    // Something small that a script goes by, or that the next script fills.
    const next = DomUtils.nextElementSibling(element);
    const isScripted =
      this.handlesOf(element).some((handle) => this.scripted.has(handle)) ||
      (/^(div|blockquote|a|ins|span)$/.test(name) &&
        isElement(next) &&
        next.name === 'script' &&
        (hasData || isEmpty || DomUtils.textContent(element).length < 200));
    return isScripted && !holds(element, (inner) => /^h\d$/.test(inner.name));
  }

  /** A widget needs its wrapper, and a line of text or a list cannot give up a control. */
  private wrapsWidget(element: Element): boolean {
    const { name, children } = element;
    if (!children.some((child) => isElement(child) && this.isKept(child))) return false;
    if (
      !CONTAINERS.has(name) &&
      name !== 'details' &&
      !holds(element, (inner) => /^(p|h\d)$/.test(inner.name))
    )
      return true;
    const isOwn = (child: ChildNode): boolean =>
      isText(child) ? !isSpace(child) : isElement(child) && !this.isKept(child);
    return !/^(html|body|li)$/.test(name) && !children.some(isOwn);
  }

  private isDesigned(element: Element): boolean {
    const { name, attribs } = element;
    if (this.isPasted(element)) return false;
    if (this.handlesOf(element).some((handle) => this.styled.has(handle))) return true;
    if (CONTAINERS.has(name) && BOX_STYLE.test(attribs['style'] ?? '')) return true;
    if (isElement(element.parent as ChildNode)) return false;
    const isNotice =
      /^(div|figure)$/.test(name) &&
      !!attribs['class'] &&
      !holds(element, (inner) => !PHRASES.has(inner.name));
    return (
      isNotice ||
      LOOK_STYLE.test(attribs['style'] ?? '') ||
      !!attribs['align'] ||
      (name === 'img' && !!(attribs['width'] ?? attribs['height'] ?? attribs['class']))
    );
  }

  private handlesOf({ attribs }: Element): string[] {
    return `${attribs['id'] ?? ''} ${attribs['class'] ?? ''}`.split(/\s+/);
  }
}
