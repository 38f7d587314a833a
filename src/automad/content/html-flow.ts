import { type ChildNode, type Element, isComment, isText } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { type Cell, figureIn, type Flow, type Inline, isBlank, textToken } from './flow.js';
import { BOLD, imageToken, Line, type Mark, marksInside } from './html-inline.js';
import { addItem, docsLevel, takeWordBullet } from './html-lists.js';
import { CONTAINERS, HtmlSource, isElement, isJoint, PHRASES } from './html-source.js';
import { MOST_TABLE_CELLS, refuseDeep, refuseOver } from './limits.js';
import { strayTagNote } from './parse-inline.js';

/** Automad reads a raw block as Markdown, and leaves alone only what is inside one of these. */
const LEFT_ALONE =
  /^(p|div|h[1-6]|blockquote|pre|table|dl|ol|ul|address|form|fieldset|iframe|hr|article|section|nav|aside|header|footer|figure|details|script|style)$/;
const STYLE_NOTE =
  'HTML became blocks, without its classes, styles and head. To keep HTML exactly, put it in a ```{=html} fence.';

/** Where the reader puts what it meets. */
interface Sink {
  flows: Flow[];
  line: Line;
  depth: number;
}

function childrenNamed({ children }: Element, pattern: RegExp): Element[] {
  return children.filter(isElement).filter(({ name }) => pattern.test(name));
}

/** True where an id is an author's, so that links from outside this HTML may lead to it. */
function isAnchor({ name, attribs }: Element): boolean {
  return /^h\d$/.test(name) || /\bwp-block-/.test(attribs['class'] ?? '');
}

function codeOf(node: ChildNode): string {
  if (!isElement(node)) return isText(node) ? node.data : '';
  const code = node.children.map(codeOf).join('');
  return node.name === 'br' || (node.name === 'div' && !code.endsWith('\n')) ? `${code}\n` : code;
}

class HtmlReader {
  private cells = 0;

  constructor(
    private readonly source: HtmlSource,
    private readonly notes: Set<string>,
  ) {}

  read(nodes: ChildNode[], marks: Mark[], depth: number): Flow[] {
    refuseDeep(depth);
    const sink: Sink = { flows: [], line: new Line(), depth };
    this.addAll(nodes, marks, sink);
    this.endLine(sink);
    return sink.flows;
  }

  private endLine({ flows, line }: Sink): void {
    const text = line.take();
    if (text.length > 0) flows.push((text.length === 1 && figureIn(text[0]!)) || { kind: 'paragraph', text });
  }

  private addAll(nodes: ChildNode[], marks: Mark[], sink: Sink): void {
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at]!;
      if (!this.source.isKept(node)) {
        if (isElement(node)) this.addElement(node, marks, sink);
        else if (isText(node)) sink.line.addText(node.data, marks);
        continue;
      }
      // A widget and its script stay together, up to a blank line.
      const start = at;
      for (let step = 1; step > 0; at += step) {
        step = isJoint(nodes[at + 1]) ? 2 : 1;
        if (!this.source.isKept(nodes[at + step] ?? null)) step = 0;
      }
      this.endLine(sink);
      sink.flows.push({ kind: 'html', code: this.exact(nodes.slice(start, at + 1)) });
    }
  }

  private exact(nodes: ChildNode[]): string {
    const parts = nodes.map((node) => {
      const source = this.source.slice(node);
      if (isElement(node) ? this.source.isClosed(node) : !isComment(node) || source.endsWith('-->'))
        return source;
      this.notes.add(
        `${isElement(node) ? `<${node.name}>` : 'A comment'} had no end, so it got one where its HTML ends.`,
      );
      return DomUtils.getOuterHTML(node, { encodeEntities: 'utf8' });
    });
    const html = parts.join('');
    if (/```\w|~~\w[^~]*\w~~/.test(html))
      this.notes.add('Automad changes ```word and ~~word~~ even inside HTML. Put a space after the marks.');
    return nodes.filter(isElement).every(({ name }) => LEFT_ALONE.test(name)) ? html : `<div>${html}</div>`;
  }

  private addElement(element: Element, around: Mark[], sink: Sink): void {
    const { name, attribs, children } = element;
    if (
      attribs['style'] ||
      attribs['align'] ||
      /^(style|link|title|center|font)$/.test(name) ||
      (attribs['class'] && name !== 'code')
    )
      this.notes.add(STYLE_NOTE);
    if (this.source.isFrame(element))
      return name === 'head' ? this.addAll(children, around, sink) : undefined;
    const marks = marksInside(element, around, this.source);
    if (name === 'br') return sink.line.add({ type: 'br', raw: '' }, marks);
    if (name === 'img') return this.addImage(element, marks, sink);
    if (name === 'input') return sink.line.addText('checked' in attribs ? '☑ ' : '☐ ', marks);
    if (name === 'a' && children.length === 0 && marks.at(-1) !== around.at(-1))
      return sink.line.add(textToken(''), marks);
    if (PHRASES.has(name) || /:|^am-inline/.test(name)) return this.addAll(children, marks, sink);

    const isKnown =
      CONTAINERS.has(name) ||
      /^(p|h[1-6]|[ou]l|menu|dt|blockquote|pre|hr|table|details|t[dhr]|t(head|body|foot)|caption)$/.test(
        name,
      );
    if (!isKnown) {
      // As in "List<String>".
      const tag = this.source.isClosed(element)
        ? ''
        : (/^<[^>]*>?/.exec(this.source.slice(element))?.[0] ?? '');
      if (tag) this.notes.add(strayTagNote(tag));
      sink.line.addText(tag, marks);
      return this.addAll(children, marks, sink);
    }
    this.endLine(sink);
    const first = sink.flows.length;
    this.addBlock(element, marks, sink);
    this.endLine(sink);
    const { id } = attribs;
    if (id && sink.flows[first] && (this.source.linked.has(id) || isAnchor(element)))
      sink.flows[first].id ??= id;
  }

  private addImage(element: Element, marks: Mark[], { line }: Sink): void {
    const image = imageToken(element);
    if (image.href && !/^(file|cid|blob):/i.test(image.href))
      return line.add(
        image,
        marks.filter(({ key }) => key.startsWith('link')),
      );
    this.notes.add(
      `The image "${(image.href || image.text).slice(-80)}" is left out: visitors cannot reach it. Upload it, and add it by name.`,
    );
  }

  private addBlock(element: Element, marks: Mark[], sink: Sink): void {
    const { name, attribs, children } = element;
    const { flows } = sink;
    const inner = (nodes: ChildNode[] = children): Flow[] => this.read(nodes, marks, sink.depth + 1);
    const without = (parts: Element[]): Flow[] =>
      inner(children.filter((child) => !parts.includes(child as Element)));
    const add = (...added: Flow[]): void => void flows.push(...added);
    const style = attribs['class'] ?? '';
    const level =
      name === 'p' && /^(MsoTitle$|title\b|c\d+ title$)/.test(style) && this.source.isPasted(element)
        ? 1
        : Number(/^h(\d)$/.exec(name)?.[1]);
    const place = name === 'p' ? takeWordBullet(element, this.source) : undefined;

    if (place) addItem(flows, place, inner());
    else if (level) {
      const { text, rest } = this.asLine(inner());
      if (text.length > 0)
        add({
          kind: 'heading',
          level,
          text:
            text.length === 1 && text[0]!.type === BOLD.key ? (text[0] as { tokens: Inline }).tokens : text,
        });
      add(...rest);
    } else if (/^([ou]l|menu)$/.test(name)) this.addList(element, marks, sink);
    else if (name === 'table') this.addTable(element, marks, sink);
    else if (name === 'hr') add({ kind: 'rule' });
    else if (name === 'pre') {
      const classes = [element, ...childrenNamed(element, /^code$/)]
        .map((one) => one.attribs['class'])
        .join(' ');
      const language = /\b(?:lang(?:uage)?-|brush: ?)([\w+#.-]+)/.exec(classes)?.[1] ?? 'none';
      add({ kind: 'code', code: codeOf(element).replace(/^\n|\n$/g, ''), language });
    } else if (name === 'blockquote' || /^Mso(Intense)?Quote$/.test(style)) {
      const credits = childrenNamed(element, /^(cite|footer)$/).filter(
        (credit) => credit === children.findLast(isElement),
      );
      add({
        kind: 'quote',
        content: without(credits),
        caption: this.asLine(inner(credits.flatMap((credit) => credit.children))).text,
      });
    } else if (name === 'details') {
      const summary = childrenNamed(element, /^summary$/).slice(0, 1);
      const { text, rest } = this.asLine(inner(summary));
      add({
        kind: 'details',
        title: isBlank(text) ? [textToken('Details')] : text,
        open: 'open' in attribs,
        content: [...rest, ...without(summary)],
      });
    } else if (name === 'figure') {
      const captions = childrenNamed(element, /^figcaption$/);
      const [content, caption] = [without(captions), inner(captions)];
      const [only] = content;
      const { text, rest } = this.asLine(caption);
      if (content.length === 1 && only && 'caption' in only && only.caption.length === 0)
        add({ ...only, caption: text }, ...rest);
      else for (const flow of [...content, ...caption]) add(flow);
    } else this.addAll(children, marks, sink);
  }

  /** The text of some flows as one line, and what is no text. */
  private asLine(flows: Flow[]): { text: Inline; rest: Flow[] } {
    const lines = flows.flatMap((flow) => ('text' in flow ? [flow.text] : []));
    return {
      text: lines.flatMap((text, at) => (at > 0 ? [textToken(' '), ...text] : text)),
      rest: flows.filter((flow) => !('text' in flow)),
    };
  }

  private addList(list: Element, marks: Mark[], { flows, depth }: Sink): void {
    const ordered = list.name === 'ol';
    const start = Number.parseInt(list.attribs['start'] ?? '1');
    const items: Flow[][] = [];
    for (const child of list.children) {
      const content = this.read([child], marks, depth + 1);
      const isItem = isElement(child) && child.name === 'li';
      // Google Docs puts a nested list beside its item.
      if (isItem || (content.length > 0 && items.length === 0)) items.push(content);
      else for (const flow of content) items.at(-1)!.push(flow);
    }
    const level = docsLevel(list);
    if (level !== undefined)
      items.forEach((item, at) =>
        addItem(flows, { level, ordered, number: ordered ? start + at : undefined }, item),
      );
    else if (items.length > 0)
      flows.push({ kind: 'list', ordered, start: Number.isNaN(start) ? 1 : start, items });
  }

  private addTable(table: Element, marks: Mark[], sink: Sink): void {
    const rows: Cell[][] = [];
    const visit = (node: ChildNode): void => {
      if (isElement(node) && /^t(head|body|foot|r)$/.test(node.name)) {
        if (node.name === 'tr') rows.push([]);
        return node.children.forEach(visit);
      }
      // As in a browser, a caption and whatever lies between the cells come before the table.
      if (!isElement(node) || !/^t[dh]$/.test(node.name)) return this.addAll([node], marks, sink);
      const span = (name: string): string | undefined =>
        Number(node.attribs[name]) > 1 ? node.attribs[name] : undefined;
      if (rows.length === 0) rows.push([]);
      rows.at(-1)!.push({
        content: this.read([node], marks, sink.depth + 1),
        isHead: node.name === 'th' || (node.parent?.parent as Element | null)?.name === 'thead',
        colspan: span('colspan'),
        rowspan: span('rowspan'),
      });
    };
    table.children.forEach(visit);
    this.endLine(sink);
    const filled = rows.filter((row) => row.length > 0);
    this.cells += filled.length * filled.reduce((most, { length }) => Math.max(most, length), 0);
    refuseOver(MOST_TABLE_CELLS, this.cells, 'table cells', 'Offer the table as a file to download.');
    const cells = filled.flat();
    // Mails and old pages use tables for their layout.
    if (table.attribs['role'] === 'presentation' || (cells.length <= 1 && this.source.isPasted(table)))
      for (const flow of cells.flatMap(({ content }) => content)) sink.flows.push(flow);
    else if (cells.length > 0) sink.flows.push({ kind: 'table', rows: filled });
  }
}

/** Reads HTML from Word, Google Docs or a web page. Forms, scripts and widgets stay as written. Losses go to `notes`. */
export function htmlToFlow(html: string, notes: Set<string>): Flow[] {
  const source = new HtmlSource(html);
  const flows = new HtmlReader(source, notes).read(source.nodes, [], 0);
  if (source.withheld.size > 0)
    notes.add(`Left out, as not meant for readers: ${[...source.withheld].join(', ')}.`);
  else if (flows.length === 0 && html.replace(/<br\s*\/?>/gi, '').trim())
    notes.add(`${JSON.stringify(html.slice(0, 40))} shows nothing, and is left out.`);
  return flows;
}
