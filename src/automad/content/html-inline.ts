import type { Element } from 'domhandler';
import type { Token, Tokens } from 'marked';
import { type Attributed, type Inline, textToken } from './flow.js';
import type { HtmlSource } from './html-source.js';
import { isTrackedInsertion } from './html-unpublished.js';

/** Bold, a link or the like. Neighbours with equal keys share one element. */
export interface Mark {
  key: string;
  wrap(tokens: Token[]): Token[];
}

const markOf = (type: string): Mark => ({ key: type, wrap: (tokens) => [{ type, raw: '', tokens }] });
const tagMark = (name: string, title?: string): Mark => ({
  key: name,
  wrap: (tokens) => [
    {
      type: 'html',
      raw: title
        ? `<${name} title="${title.replace(/["<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}">`
        : `<${name}>`,
    },
    ...tokens,
    { type: 'html', raw: `</${name}>` },
  ],
});
export const BOLD = markOf('strong');

/** Markdown's tokens hold entities, which the parser has decoded. */
function encoded(text: string): string {
  return text.replace(/&(?=#?\w+;)/g, '&amp;');
}

/** Google Docs and Outlook send every link through a redirect. Outlook's holds the recipient's mail address. */
const REDIRECT = /^https:\/\/(?:www\.google\.com\/url|\w+\.safelinks\.protection\.outlook\.com\/)\?/;

function targetOf(href: string): string {
  const query = REDIRECT.test(href) ? URL.parse(href)?.searchParams : undefined;
  return encoded(query?.get('q') || query?.get('url') || href.trim());
}

function linkMark({ attribs }: Element, source: HtmlSource): Mark | undefined {
  const { href, title, target, rel, download } = attribs;
  const id = [attribs['id'], attribs['name']].find(
    (name) => name && (source.linked.has(name) || (href === undefined && !name.startsWith('_'))),
  );
  if (href === undefined && !id) return undefined;
  const link = {
    href: targetOf(href ?? ''),
    title: title && encoded(title),
    attributes: { id, target, rel, download, ...(href === undefined && { href }) },
  };
  return {
    key: `link ${JSON.stringify(link)}`,
    wrap: (tokens) => [{ type: 'link', raw: '', ...link, tokens }],
  };
}

/** The marks inside an element: those around it, and what its name and its style add or take away. */
export function marksInside(element: Element, around: Mark[], source: HtmlSource): Mark[] {
  if (isTrackedInsertion(element)) return around;
  const { name } = element;
  const says = (property: string, pattern: RegExp, byName: RegExp): boolean | undefined => {
    const value = source.style(element, property);
    return value === undefined ? byName.test(name) || undefined : pattern.test(value);
  };
  const link = name === 'a' ? linkMark(element, source) : undefined;
  const outer = link ? [...around.filter(({ key }) => !key.startsWith('link')), link] : around;
  const isLinked = outer.some(({ key }) => key.startsWith('link'));
  const wishes: [Mark, boolean | undefined][] = [
    [BOLD, /^(h\d|th)$/.test(name) ? undefined : says('font-weight', /bold|[6-9]00/, /^(b|strong|dt)$/)],
    [markOf('em'), says('font-style', /italic|oblique/, /^(i|em|cite|dfn|var)$/)],
    [markOf('del'), says('text-decoration', /line-through/, /^(s|del|strike)$/) || undefined],
    [tagMark('u'), (!isLinked && says('text-decoration', /underline/, /^(u|ins)$/)) || undefined],
    [tagMark('sup'), says('vertical-align', /super/, /^sup$/) || undefined],
    [tagMark('sub'), says('vertical-align', /sub/, /^sub$/) || undefined],
    [tagMark('code'), /^(code|tt|samp)$/.test(name) || undefined],
    [
      tagMark(name, element.attribs['title']),
      /^(kbd|mark|abbr|q|small|ruby|r[pt]|am-inline-tex)$/.test(name) || undefined,
    ],
  ];
  return wishes.reduce((marks, [mark, isOn]) => {
    const has = marks.some(({ key }) => key === mark.key);
    if (isOn === undefined || isOn === has) return marks;
    return isOn ? [...marks, mark] : marks.filter(({ key }) => key !== mark.key);
  }, outer);
}

export function imageToken({ attribs }: Element): Attributed<Tokens.Image> {
  const { src = '', alt = '', title, width, height } = attribs;
  // A page that loads its images late has a stand-in as the source.
  const url = attribs['data-src'] ?? attribs['data-lazy-src'] ?? src;
  return {
    type: 'image',
    raw: '',
    href: encoded(url.trim()),
    text: encoded(alt),
    title: title ? encoded(title) : null,
    tokens: [],
    attributes: { width, height },
  };
}

interface Run {
  token: Token;
  marks: Mark[];
}

function nested(runs: Run[], depth: number): Token[] {
  const tokens: Token[] = [];
  for (let start = 0, end = 1; start < runs.length; start = end++) {
    const mark = runs[start]!.marks[depth];
    while (mark && runs[end]?.marks[depth]?.key === mark.key) end++;
    for (const token of mark ? mark.wrap(nested(runs.slice(start, end), depth + 1)) : [runs[start]!.token])
      tokens.push(token);
  }
  return tokens;
}

/** Collects one paragraph, with its white space as a browser shows it. */
export class Line {
  private runs: Run[] = [];
  private hasSpace = false;

  addText(text: string, marks: Mark[]): void {
    const collapsed = text.replace(/[ \t\r\n\f]+/g, ' ');
    const words = collapsed.replace(/^ | $/g, '');
    this.hasSpace ||= collapsed.startsWith(' ');
    if (words) this.add(textToken(words), marks);
    this.hasSpace ||= collapsed.endsWith(' ');
  }

  add(token: Token, marks: Mark[]): void {
    const last = this.runs.at(-1);
    if (token.type === 'br' && !last) return;
    if (this.hasSpace && last && last.token.type !== 'br' && token.type !== 'br') {
      // A space belongs inside only those marks that go on after it.
      const differing = marks.findIndex(({ key }, at) => last.marks[at]?.key !== key);
      this.runs.push({ token: textToken(' '), marks: differing < 0 ? marks : marks.slice(0, differing) });
    }
    this.hasSpace = false;
    this.runs.push({ token, marks });
  }

  /** Empty for a line that shows nothing, such as the no-break space with which Word makes a gap. */
  take(): Inline {
    const isIdle = ({ token }: Run): boolean =>
      token.type === 'br' || (token.type === 'escape' && /^\s+$/.test(token.raw));
    const runs = this.runs.slice(0, this.runs.findLastIndex((run) => !isIdle(run)) + 1);
    [this.runs, this.hasSpace] = [[], false];
    return nested(runs, 0);
  }
}
