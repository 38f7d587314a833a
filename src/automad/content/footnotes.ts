import { slug } from 'github-slugger';
import type { Tokens } from 'marked';
import { type Attributed, textToken } from './flow.js';

/** Its first line, the lines that run on, and indented paragraphs. */
const DEFINITION =
  /^ {0,3}\[\^([^\]\s]{1,100})\]:[ \t]*(.*(?:\n(?![ \t]*\n| {0,3}(?:\[\^|[#>]|[-*] |```)).+|\n(?:[ \t]*\n)+(?: {4}|\t).+)*)/;
const MARK = /^\[\^([^\]\s]{1,100})\]/;
const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹';

function link(raw: string, text: string, to: string, id: string | undefined): Attributed<Tokens.Link> {
  return { type: 'link', raw, href: `#${to}`, text, tokens: [textToken(text)], attributes: { id } };
}

/** GitHub's footnotes, made of links and raised digits: the dashboard editor would strip a <sup>. */
export class Footnotes {
  private readonly texts = new Map<string, string>();
  private readonly numbers = new Map<string, string>();
  private areNumbered = true;

  /** Takes note of a definition at the start of `source`, and returns its source. */
  define(source: string): string | undefined {
    const [raw, label = '', text = ''] = DEFINITION.exec(source) ?? [];
    if (!raw) return undefined;
    const [name, markdown] = [slug(label), text.replace(/^(?: {1,4}|\t)/gm, '')];
    const earlier = this.texts.get(name);
    this.texts.set(name, earlier && !earlier.includes(markdown) ? `${earlier}\n\n${markdown}` : markdown);
    this.areNumbered &&= /^\d+$/.test(label);
    return raw;
  }

  markAt(source: string): Tokens.Link | undefined {
    const [raw, label = ''] = MARK.exec(source) ?? [];
    const name = slug(label);
    if (!raw || !this.texts.has(name)) return undefined;
    const id = this.numbers.has(name) ? undefined : `fnref-${name}`;
    const raised = this.numberOf(name).replace(/\d/g, (digit) => RAISED.charAt(Number(digit)));
    // Two marks in a row would read as one number.
    return link(raw, source.startsWith('[^', raw.length) ? `${raised}\u2009` : raised, `fn-${name}`, id);
  }

  inOrder(): { backLink: Tokens.Link; markdown: string }[] {
    return [...this.texts]
      .map(([name, markdown]) => ({
        name,
        markdown,
        isMarked: this.numbers.has(name),
        number: this.numberOf(name),
      }))
      .sort((a, b) => Number(a.number) - Number(b.number))
      .map(({ name, markdown, isMarked, number }) => ({
        backLink: link('', `${number}.`, `${isMarked ? 'fnref' : 'fn'}-${name}`, `fn-${name}`),
        markdown,
      }));
  }

  /** A writer's own numbers stay, so that a note which is added later can go on from them. */
  private numberOf(name: string): string {
    const number = this.numbers.get(name) ?? (this.areNumbered ? name : String(this.numbers.size + 1));
    this.numbers.set(name, number);
    return number;
  }
}
