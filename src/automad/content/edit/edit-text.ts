import type { Token } from 'marked';
import { checkMatchCount, type Edit, escapeRegExp } from '../../../common/find-replace.js';
import { holdsProse, kindOfField } from '../../model/field-kinds.js';
import { mapBlockTexts, type TextVisitor, visitPlain } from '../document-texts.js';
import { type ContentContext, escapeText } from '../escaping.js';
import { MarkdownLexer } from '../lexer.js';
import { inlineToHtml } from '../parse-inline.js';
import { Query } from '../query.js';
import { changeVisibleText, visibleText } from '../visible-text.js';
import { escapeLineStart, readsBack } from '../write-inline.js';
import { joinMarkdown, showBlocks } from '../write-markdown.js';
import { type BlockScope, type EditedBlocks, entriesOf, replaceBlocks, withScope } from './edit-blocks.js';

export interface PlainScope {
  field: string;
  stored: string;
  /** As `get` shows it. */
  text: string;
}

/** For a plain field, what `update` would take. */
export type EditResult = EditedBlocks | string | { html: string };

export type Scope = BlockScope | PlainScope;

export interface ScopeEdit {
  field: string;
  count: number;
  /** Put off until the count is known to be right. */
  result(): EditResult;
}

/** In Markdown: link targets, tags, and a marker's type, id, keys, addresses and settings. */
const NOT_PROSE =
  /\]\([^\s)]*|<[^<>]*>|^::next .*|^:::layoutSection .*|"(?:anchor|className|justify|layout|effect|group|type|sort\w+)":"[^"]*"|(?<=":)(?:true|false|[\d.]+)|^:{2,3}\w+(?: [\w-]+)?|"id":"[^"]*"|"\w+":|(?<=[:[,])"(?=[^"\s]*(?:[/#]|\.\w))[^"\s]*"/gm;

/** The settings of a block whose text was deleted, which must not pass to the next one. */
const LEFT_BEHIND = /^::next .*\n(?=\n\n|\n:::$|(?![^]))/gm;

function isPlainText(markdown: string): boolean {
  if (escapeLineStart(markdown) !== markdown || markdown.includes('\n')) return false;
  const html = (): string => inlineToHtml(new MarkdownLexer().inlineTokens(markdown), 'once', new Set());
  return readsBack(() => html() === escapeText(markdown, 'once'));
}

/** Matches what a visitor reads, across marks and entities, and never inside link targets or markers. */
function editVisible(scope: Scope, { find, replace }: Edit, context: ContentContext): ScopeEdit {
  const query = new Query({ query: find, is_case_sensitive: true });
  const { field } = scope;
  let count = 0;
  const visit: TextVisitor = (text) => {
    const changes = query.matches(visibleText(text)).map((match) => query.change(match, replace));
    count += changes.length;
    return changes.length > 0 ? changeVisibleText(text, changes) : text.source;
  };
  let result: EditResult;
  if ('tree' in scope)
    result = { blocks: withScope(scope, mapBlockTexts(field, entriesOf(scope), context, visit)), notes: [] };
  else result = { html: visitPlain(field, scope.stored, visit) };
  return { field, count, result: () => result };
}

function hasMarks(markdown: string): boolean {
  const tokens = (): Token[] => new MarkdownLexer().inlineTokens(markdown);
  return !readsBack(() => tokens().every(({ type }) => ['text', 'escape', 'html'].includes(type)));
}

function rendersMarkdown(scope: Scope): boolean {
  return 'tree' in scope || kindOfField(scope.field) === 'markdown';
}

/** The matches that do not lie wholly inside a link target, a tag or a marker's syntax. */
function inProse(shown: string, matches: RegExpExecArray[]): RegExpExecArray[] {
  const spans = [...shown.matchAll(NOT_PROSE)].map(({ index, 0: text }) => [index, index + text.length]);
  let at = 0;
  return matches.filter(({ index, 0: text }) => {
    while (at < spans.length && spans[at]![1]! <= index) at++;
    const [start = Infinity, end = 0] = spans[at] ?? [];
    return index < start || index + text.length > end;
  });
}

/** Matches the text that `get` shows. */
function editShown(
  scope: Scope,
  shown: string,
  { find, replace }: Edit,
  onlyProse: boolean,
  context: ContentContext,
): ScopeEdit {
  const spellings = new Set([find, find.normalize('NFC'), find.normalize('NFD')]);
  const pattern = new RegExp([...spellings].map(escapeRegExp).join('|').replace(/\r?\n/g, '\\r?\\n'), 'g');
  const all = [...shown.matchAll(pattern)];
  const isSetting = 'text' in scope && !holdsProse(scope.field, scope.text);
  const matches = onlyProse ? (isSetting ? [] : inProse(shown, all)) : all;
  const result = (): EditedBlocks | string => {
    const starts = new Set(matches.map(({ index }) => index));
    const text = shown.replace(pattern, (found, index: number) => (starts.has(index) ? replace : found));
    return 'tree' in scope ? replaceBlocks(scope, text.replace(LEFT_BEHIND, ''), context) : text;
  };
  return { field: scope.field, count: matches.length, result };
}

/** Finds and replaces in the visible text if that is all the edit is about, and else in the Markdown. */
export function editText(scopes: Scope[], edit: Edit, place: string, context: ContentContext): ScopeEdit[] {
  const matching = (edits: ScopeEdit[]): ScopeEdit[] => edits.filter(({ count }) => count > 0);
  const isOneLine = !edit.find.includes('\n');
  const visible = isOneLine ? matching(scopes.map((scope) => editVisible(scope, edit, context))) : [];
  let edits = visible.length > 0 && isPlainText(edit.replace) ? visible : [];
  let shown: string[] = [];
  if (edits.length === 0) {
    shown = scopes.map((scope) =>
      'tree' in scope ? joinMarkdown(showBlocks(entriesOf(scope), context)) : scope.text,
    );
    // Words that a visitor reads are often part of a URL or a file name too, which must not change with them.
    const onlyProse = visible.length > 0;
    const inShown = scopes.map((scope, at) => editShown(scope, shown[at]!, edit, onlyProse, context));
    // Other fields would show the marks themselves, so they count only when nothing else matches.
    if (hasMarks(edit.replace)) edits = matching(inShown.filter((_, at) => rendersMarkdown(scopes[at]!)));
    if (edits.length === 0) edits = matching(inShown);
    // A URL that is no link is shown with a backslash.
    if (edits.length === 0 && /^(https?:|www\.)\S+$/.test(edit.replace)) edits = visible;
  }
  const where =
    edits.length > 1
      ? `${place} (${edits.map(({ field, count }) => `${count} in ${field}`).join(', ')})`
      : place;
  const total = edits.reduce((sum, { count }) => sum + count, 0);
  checkMatchCount(total, edit, shown.join('\n'), where, 'replace_all');
  return edits;
}
