import type { MarkedToken, Token, Tokens } from 'marked';

/** A run of text, as Markdown's tokens. */
export type Inline = Token[];

/** A link or an image, with attributes that Markdown has no words for. */
export type Attributed<Kind> = Kind & { attributes?: Record<string, string | undefined> };

export interface Cell {
  content: Flow[];
  isHead?: boolean;
  colspan?: string;
  rowspan?: string;
}

export interface List {
  kind: 'list';
  ordered: boolean;
  start: number;
  items: Flow[][];
}

/** What Markdown and HTML are both read into. It nests freely; `BlockParser` decides what blocks can hold of it. */
export type Flow = { id?: string } & (
  | { kind: 'paragraph'; text: Inline }
  | { kind: 'heading'; level: number; text: Inline }
  | List
  | { kind: 'quote'; content: Flow[]; caption: Inline }
  | { kind: 'alert'; title: string; content: Flow[] }
  | { kind: 'details'; title: Inline; open: boolean; content: Flow[] }
  | { kind: 'table'; rows: Cell[][] }
  | { kind: 'figure'; image: Attributed<Tokens.Image>; link?: string; caption: Inline }
  | { kind: 'code'; code: string; language: string }
  | { kind: 'formula'; code: string }
  | { kind: 'rule' }
  | { kind: 'html'; code: string }
);

export function textToken(text: string): Token {
  return { type: 'escape', raw: text, text };
}

export function isBlank(text: Inline): boolean {
  return text.every(({ type, raw }) => type === 'br' || (/^(text|escape)$/.test(type) && raw.trim() === ''));
}

/** The image that an inline token is, bare or as the whole of a link. */
export function figureIn(token: Token): Extract<Flow, { kind: 'figure' }> | undefined {
  const link = token.type === 'link' ? (token as Tokens.Link) : undefined;
  const inner = link?.tokens.length === 1 ? link.tokens[0]! : token;
  return inner.type === 'image'
    ? { kind: 'figure', image: inner as Tokens.Image, link: link?.href, caption: [] }
    : undefined;
}

/** Whether a text holds an image or a control, which the dashboard editor would remove from it. */
export function holdsObjects(text: Inline): boolean {
  return (text as MarkedToken[]).some((token) => {
    if (token.type === 'html')
      return /^<(?:(?:img|input)\s|\/(?:svg|iframe|video|audio|button|select|textarea|object)>)/i.test(
        token.raw,
      );
    return token.type === 'image' || ('tokens' in token && holdsObjects(token.tokens ?? []));
  });
}
