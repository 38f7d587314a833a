import { diagnose } from './diagnose.js';
import { DEEPEST_BLOCK, LARGEST_TEMPLATE, MOST_SYNTAX_PROBLEMS } from './limits.js';
import { maskComments, maskPhp, matchFrom } from './mask.js';
import { type Block, type Node, PHP_OUTPUT, type Span, type Template } from './nodes.js';
import { asWarning, type Code, excerpt, positionsIn, type Problem, problem } from './problems.js';
import { Mismatch, Reader } from './reader.js';
import { BLOCK_KEYWORD, emptyBlock, readStatement, type Statement, STATEMENT_OPEN } from './statements.js';

/** `<@{ name }>` is an HTML tag whose name is a variable. */
const TAG_OPEN = /<@(?!\{)|@\{/g;
const STATEMENT_END = /@>|(?=<@[^{])|$/g;
const VARIABLE_END = /\}|(?=[\r\n<]|@\{)|$/g;
const MISSPELT_END = /(?:end\s*|\/)(?:if|foreach|for|with|snippet)\b|end\s/iy;
const MISSPELT_BLOCK = /(?:if|foreach|for|with|snippet)(?=[^\w./-])/iy;
/** PHP that prints a block tag, or chooses between two stretches of template. */
const PHP_SHAPES_BLOCKS = /<@~?\s*(?:if|for|foreach|with|snippet|else|end)\b|^<\?php[\s}]*else/i;

class Parser {
  readonly nodes: Node[] = [];
  markup: string = '';
  dynamic: boolean = false;
  private readonly open: (Node & Block)[] = [];
  /** Where each closed block starts, and where its end does. */
  private readonly pairs: [number, number][] = [];
  private readonly reader: Reader;

  constructor(
    private readonly text: string,
    private readonly problems: Problem[],
    private readonly pairingIsCertain: boolean,
  ) {
    this.reader = new Reader(text);
  }

  run(): void {
    for (let tag; (tag = matchFrom(TAG_OPEN, this.text, this.reader.at));) {
      if (this.problems.length >= MOST_SYNTAX_PROBLEMS) return;
      this.readTag(tag.index, tag[0] === '<@');
      this.markup += this.text.slice(this.markup.length, tag.index);
      this.markup += PHP_OUTPUT.repeat(this.reader.at - tag.index);
      if (this.open.length > DEEPEST_BLOCK) {
        const message = `Blocks nest deeper than ${DEEPEST_BLOCK} levels.`;
        this.problems.push(problem('LIMIT_EXCEEDED', tag.index, message, 'Move inner blocks into snippets.'));
        return;
      }
    }
    this.markup += this.text.slice(this.markup.length);
    if (this.open.length === 0) return;
    const suspect = this.lineWithForeignEnd(this.open.at(-1)!);
    const fix = `Add <@ end @> in the same file.${suspect ? ` By its indentation, the block in line ${suspect} lacks it.` : ''}`;
    for (const block of this.open) {
      const tag = excerpt(this.text.slice(block.start, block.end));
      const message = `${tag} is never closed, so visitors see its tags and those of later blocks.`;
      this.mispaired('UNCLOSED_BLOCK', block, message, fix);
    }
  }

  /** An inner block without an end takes that of the block around it, which stands further left. */
  private lineWithForeignEnd(unclosed: Span): number | undefined {
    const positionOf = positionsIn(this.text);
    const indents = this.text.split(/\r\n?|\n/).map((line) => line.search(/\S/));
    const indentAt = (offset: number): number => indents[positionOf(offset).line - 1] ?? 0;
    const pair = this.pairs.find(([start, end]) => start > unclosed.start && indentAt(start) > indentAt(end));
    return pair && positionOf(pair[0]).line;
  }

  private readTag(start: number, isStatement: boolean): void {
    this.reader.at = start;
    try {
      if (isStatement) this.place(readStatement(this.reader));
      else this.add(this.reader.variable());
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      this.recover(error, start, isStatement);
    }
  }

  /** Skips a tag that did not parse. It still opens or closes its block, so that one slip is one problem. */
  private recover(mismatch: Mismatch, start: number, isStatement: boolean): void {
    const { reader, text } = this;
    const reached = reader.at;
    const close = isStatement
      ? matchFrom(STATEMENT_END, text, start + 2)
      : matchFrom(VARIABLE_END, text, Math.max(mismatch.offset, start + 2));
    let end = close ? close.index + close[0].length : text.length;
    const tag = text.slice(start, end);
    if (tag.includes(PHP_OUTPUT)) {
      this.dynamic = true;
      end = Math.max(end, reached);
    } else this.problems.push(diagnose(mismatch, tag));
    reader.at = start;
    if (reader.take(STATEMENT_OPEN)) {
      const keyword = reader.take(BLOCK_KEYWORD) ?? reader.take(MISSPELT_BLOCK);
      if (keyword) this.place({ ...emptyBlock(keyword, start), end });
      else if (reader.sees(MISSPELT_END) && this.open.length > 0) this.place({ kind: 'end', start, end });
    }
    reader.at = end;
  }

  private add(node: Node): void {
    node.parent = this.open.at(-1);
    node.inElse = node.parent?.branches.length === 2;
    this.nodes.push(node);
  }

  private place(statement: Statement): void {
    if (statement.kind === 'call' || statement.kind === 'include') return this.add(statement);
    const branch = { start: statement.end, end: statement.end };
    if (statement.kind === 'block') {
      this.add(statement);
      statement.branches.push(branch);
      this.open.push(statement);
      return;
    }
    const block = this.open.at(-1);
    const current = block?.branches.at(-1);
    if (current) current.end = statement.start;
    if (statement.kind === 'end') {
      if (block) this.pairs.push([block.start, statement.start]);
      if (this.open.pop()) return;
      const message = 'This <@ end @> closes nothing, and makes later blocks show as text.';
      this.mispaired('STRAY_END', statement, message, 'Remove it. A block must open and close in one file.');
    } else if (!block || block.keyword === 'for' || block.keyword === 'snippet') {
      const message = `<@ else @> cannot stand ${block ? `directly in a ${block.keyword}` : 'outside a block'}.`;
      this.mispaired('STRAY_ELSE', statement, message, 'Use it in if, foreach or with.');
    } else if (block.branches.length > 1) {
      const message = 'This block has an <@ else @> already.';
      this.mispaired('STRAY_ELSE', statement, message, 'Nest another <@ if @> in the first else.');
    } else block.branches.push(branch);
  }

  private mispaired(code: Code, { start }: Span, message: string, fix: string): void {
    const found = problem(code, start, message, fix);
    this.problems.push(this.pairingIsCertain ? found : asWarning(found));
  }
}

/** Reads a template as Automad would, and reports what Automad would print or drop without a word. */
export function parseTemplate(source: string): Template {
  if (source.length > LARGEST_TEMPLATE) {
    const message = `The file has more than ${LARGEST_TEMPLATE} characters, the limit for a template.`;
    const tooLarge = problem('LIMIT_EXCEEDED', 0, message, 'Split it into includes.');
    // A large picture or library without tags is no template, and so has no limit.
    const problems = matchFrom(TAG_OPEN, source, 0) ? [tooLarge] : [];
    return { nodes: [], problems, markup: '', php: [], dynamic: true };
  }
  const problems: Problem[] = [];
  const { masked, php } = maskPhp(source);
  const pairingIsCertain = !php.some(({ code }) => PHP_SHAPES_BLOCKS.test(code));
  const parser = new Parser(maskComments(masked, problems), problems, pairingIsCertain);
  parser.run();
  return {
    nodes: parser.nodes,
    problems: problems.slice(0, MOST_SYNTAX_PROBLEMS).sort((a, b) => (a.offset ?? 0) - (b.offset ?? 0)),
    markup: parser.markup,
    php,
    dynamic: parser.dynamic || php.some(({ code }) => code.includes('<@')),
  };
}
