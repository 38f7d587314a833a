import { didYouMean } from '../../common/near-matches.js';
import { isRecord } from '../../common/records.js';
import { BLOCK_TYPE_NAMES, isMap, rulesOf, stringsOf } from './block-types.js';
import { dataOf, typeOf, walkBlocks } from './blocks.js';

export interface Problem {
  message: string;
  /** True when Automad answers with an error or its search fails; otherwise the block only looks wrong. */
  fatal: boolean;
}

export interface BlockProblem extends Problem {
  /** What `block_id` takes. */
  blockId: string;
}

const WIDTHS = ['1/4', '1/3', '1/2', '2/3', '3/4', '1/1'];
/** What other editors call these types. */
const OTHER_NAMES = new Map([
  ['list', 'nestedList'],
  ['lists', 'nestedList'],
  ['heading', 'header'],
  ['text', 'paragraph'],
  ['html', 'raw'],
  ['slider', 'imageSlideshow'],
  ['toc', 'tableOfContents'],
]);
const FAIL_WHEN_ABSENT = new Set(['raw', 'video', 'component']);
const RENDER_WITHOUT_TUNES = new Set(['header', 'snippet']);

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

/** Automad resizes the files of image blocks, and fails on other types and on names beyond plain ASCII. */
export function isResizable(url: string): boolean {
  return url.includes('://')
    ? !/\.(svg|avif)([?#]|$)/i.test(url)
    : /^[\w./-]+\.(jpe?g|png|gif|webp)(\?\d+x\d+)?$/i.test(url);
}

function tunesProblem(tunes: unknown): string | undefined {
  if (!isRecord(tunes)) return undefined;
  const { id, className, spacing, layout } = tunes;
  if ([id, className].some((value) => !isEmpty(value) && typeof value !== 'string')) {
    return 'tunes.id and tunes.className must be strings.';
  }
  if ([spacing, layout].some((value) => !isEmpty(value) && !isMap(value))) {
    return 'tunes.spacing and tunes.layout must be objects.';
  }
  if (isRecord(spacing) && Object.values(spacing).some((side) => side && typeof side !== 'string')) {
    return 'tunes.spacing takes CSS lengths, such as {"top": "1rem"}.';
  }
  const width = isRecord(layout) && layout['width'];
  return width && !WIDTHS.includes(width as string)
    ? `tunes.layout.width must be one of ${WIDTHS.join(', ')}.`
    : undefined;
}

/** What is wrong with one block, leaving aside the blocks inside it. */
export function blockProblems(block: unknown): Problem[] {
  if (!isRecord(block)) return [{ message: 'A block must be {type, data}.', fatal: true }];
  const type = typeOf(block);
  const rules = rulesOf(type);
  if (!rules) {
    const hint =
      didYouMean(OTHER_NAMES.get(type) ?? type, BLOCK_TYPE_NAMES) ||
      ` Use one of ${BLOCK_TYPE_NAMES.join(', ')}.`;
    return [{ message: `There is no block type "${type.slice(0, 60)}".${hint}`, fatal: true }];
  }
  const problems: Problem[] = [];
  const add = (message: string, fatal: boolean): void => void problems.push({ message, fatal });
  if (!isMap(block['data'])) add(`${type} needs "data", an object.`, type !== 'delimiter');
  if (!isMap(block['tunes'])) add(`${type} needs "tunes", an object.`, !RENDER_WITHOUT_TUNES.has(type));
  const tunes = tunesProblem(block['tunes']);
  if (tunes) add(tunes, false);

  const data = dataOf(block);
  for (const [key, rule] of Object.entries(rules)) {
    const value = data[key];
    if (value === undefined || value === null) {
      const breaksSearch = type === 'mail';
      if (rule.required || breaksSearch || key === 'level') {
        add(`${type} needs data.${key}, ${rule.expects}.`, breaksSearch || FAIL_WHEN_ABSENT.has(type));
      }
    } else if (!rule.accepts(value)) {
      const isUneven = type === 'table' && Array.isArray(value) && value.every(Array.isArray);
      const fatal = ((rule.role !== undefined && rule.role !== 'style') || key === 'content') && !isUneven;
      if (value !== '' || rule.required) add(`data.${key} of ${type} must be ${rule.expects}.`, fatal);
    } else if (rule.role === 'image') {
      for (const url of stringsOf(value).filter((file) => file !== '' && !isResizable(file))) {
        add(
          `${type} cannot show "${url.slice(0, 80)}": Automad fails on anything but jpg, png, gif and webp files with plain ASCII names. Rename the file, or write it in Markdown as ![alt](file).`,
          true,
        );
      }
    }
  }
  return problems;
}

/** What is wrong with the blocks of a stored field, nested ones included. */
export function fieldProblems(stored: unknown): BlockProblem[] {
  if (!isEmpty(stored) && !(isRecord(stored) && Array.isArray(stored['blocks']))) {
    return [{ blockId: '', message: 'The field must be {blocks: [...]}.', fatal: true }];
  }
  return walkBlocks(stored).flatMap(({ block, handle }) =>
    blockProblems(block).map((problem) => ({ blockId: handle, ...problem })),
  );
}

/** A fault that a field already had does not stop a write, but visitors may then not get the change. */
export function remainingFaultNotes(name: string, field: unknown): string[] {
  const fault = fieldProblems(field).find(({ fatal }) => fatal);
  return fault ? [`Block ${fault.blockId} of ${name} can make the page answer 500: ${fault.message}`] : [];
}
