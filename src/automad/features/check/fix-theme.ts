import type { Finding } from '../../../audit/findings.js';
import { type Fault, type FixCall, todo } from '../../../audit/rules.js';
import type { Source } from '../../../audit/source-search.js';
import type { Themes } from './themes.js';
import { type Splice, spliced, splicesAt } from './fix-markup.js';

const CONTEXT_STEP = 8;

/** An edit whose `find` is as short as can be unique, so that it still fits after other edits of the file. */
function editCall({ text, place }: Source, splices: Splice[]): FixCall {
  let start = Math.min(...splices.map((one) => one.start));
  const end = Math.max(...splices.map((one) => one.end));
  const isUnique = (find: string): boolean =>
    find.trim() !== '' && text.indexOf(find) === text.lastIndexOf(find);
  let after = 0;
  for (let step = CONTEXT_STEP; !isUnique(text.slice(start, end + after)) && after < text.length; step *= 2) {
    if (start > 0) start = Math.max(0, start - step);
    else after += step;
  }
  const find = text.slice(start, end + after);
  const moved = splices.map((one) => ({ ...one, start: one.start - start, end: one.end - start }));
  return { action: 'theme.edit', theme: place.theme, path: place.file, find, replace: spliced(find, moved) };
}

function splicesIn(text: string, { line, col = 1 }: Finding, fault: Fault): Splice[] {
  if (!line) return fault.repair?.find === undefined ? [] : splicesAt(text, 0, fault);
  const lines = text.split('\n', line);
  const start = lines.slice(0, -1).reduce((sum, { length }) => sum + length + 1, 0);
  const { element, repair } = fault;
  const { from = '', to: wanted } = repair?.target ?? {};
  const to = wanted?.startsWith('#') ? from.replace(/#.*/s, () => wanted) : wanted;
  const attribute = element && 'href' in element.attributes ? 'href' : 'src';
  // An address that the template computes differs from page to page.
  const isLiteral = lines.at(-1)!.includes(`"${from}"`);
  const inTag = to && isLiteral ? { ...fault, repair: { attributes: { [attribute]: to } } } : fault;
  const splices = splicesAt(text, start + col - 1, inTag);
  // Code is repaired by whoever reads it.
  return splices.length > 0
    ? splices
    : [{ start, end: start + lines.at(-1)!.length, text: todo(`the text of find, repaired`) }];
}

/** Without a line, the repair goes into whichever file of the template has its anchor. */
export function themeFix(finding: Finding, fault: Fault, themes: Themes): FixCall[] | undefined {
  const { theme = '', file = '', line } = finding;
  for (const { text: stored, place } of line
    ? themes.sourceAt(`/packages/${theme}/${file}`)
    : themes.templateAt({ theme, file }).sources) {
    const text = stored.replaceAll('\r\n', '\n');
    const splices = splicesIn(text, finding, fault);
    if (splices.length > 0) return [editCall({ text, place }, splices)];
  }
  return undefined;
}
