import { checkMatchCount, type Edit, escapeRegExp } from '../../../common/find-replace.js';
import { isTextField, mapBlockTexts, type TextVisitor } from '../../search/document-texts.js';
import { Query } from '../../search/query.js';
import { changeVisibleText, visibleText } from '../../search/visible-text.js';
import { type ContentContext, escapeText } from '../escaping.js';
import { MarkdownLexer } from '../lexer.js';
import { inlineToHtml } from '../parse-inline.js';
import { readsBack } from '../write-inline.js';
import { escapeLineStart, joinMarkdown, showBlocks } from '../write-markdown.js';
import { type BlockScope, type EditedBlocks, entriesOf, replaceBlocks, withScope } from './edit-blocks.js';

export interface PlainScope {
  field: string;
  text: string;
}

export type Scope = BlockScope | PlainScope;

export interface ScopeEdit {
  field: string;
  count: number;
  /** Put off until the count is known to be right. */
  result(): EditedBlocks | string;
}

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
  let result: EditedBlocks | string;
  if ('tree' in scope)
    result = { blocks: withScope(scope, mapBlockTexts(field, entriesOf(scope), context, visit)), notes: [] };
  else if (isTextField(field, scope.text))
    result = visit({ source: scope.text, role: 'markup', escaping: 'once', field });
  return { field, count, result: () => result };
}

/** Matches the text that `get` shows. */
function editShown(scope: Scope, shown: string, { find, replace }: Edit, context: ContentContext): ScopeEdit {
  const spellings = new Set([find, find.normalize('NFC'), find.normalize('NFD')]);
  const parts = shown.split(
    new RegExp([...spellings].map(escapeRegExp).join('|').replace(/\r?\n/g, '\\r?\\n')),
  );
  return {
    field: scope.field,
    count: parts.length - 1,
    result: () =>
      'tree' in scope ? replaceBlocks(scope, parts.join(replace), context) : parts.join(replace),
  };
}

/** Finds and replaces in the visible text if that is all the edit is about, and else in the Markdown. */
export function editText(scopes: Scope[], edit: Edit, place: string, context: ContentContext): ScopeEdit[] {
  const matching = (edits: ScopeEdit[]): ScopeEdit[] => edits.filter(({ count }) => count > 0);
  const isAboutWords = !edit.find.includes('\n') && isPlainText(edit.replace);
  let edits = isAboutWords ? matching(scopes.map((scope) => editVisible(scope, edit, context))) : [];
  let shown: string[] = [];
  if (edits.length === 0) {
    shown = scopes.map((scope) =>
      'tree' in scope ? joinMarkdown(showBlocks(entriesOf(scope), context)) : scope.text,
    );
    edits = matching(scopes.map((scope, at) => editShown(scope, shown[at]!, edit, context)));
  }
  const where =
    edits.length > 1
      ? `${place} (${edits.map(({ field, count }) => `${count} in ${field}`).join(', ')})`
      : place;
  const total = edits.reduce((sum, { count }) => sum + count, 0);
  checkMatchCount(total, edit, shown.join('\n'), where, 'replace_all');
  return edits;
}
