import { ToolError } from '../../common/errors.js';

export const MOST_FIELD_CHARACTERS = 1_000_000;
export const MOST_TITLE_CHARACTERS = 1_000;
export const MOST_BLOCKS = 10_000;
export const MOST_TABLE_CELLS = 50_000;
/** Sections in sections, lists in lists, quotes in quotes, or marks in marks. */
export const DEEPEST_NESTING = 20;
/** Elements in elements. Pages have many wrappers that make no block. */
export const DEEPEST_HTML = 200;
/** For one paragraph, heading, list item or cell. Markdown's inline rules take time that grows with both. */
export const MOST_TEXT_CHARACTERS = 50_000;
export const MOST_TEXT_MARKS = 1_000;

export function refuseOver(limit: number, amount: number, what: string, repair: string): void {
  if (amount <= limit) return;
  throw new ToolError('VALIDATION', `The limit is ${limit.toLocaleString('en')} ${what}. ${repair}`);
}

export function refuseDeep(depth: number): void {
  refuseOver(DEEPEST_NESTING, depth, 'levels of nesting', 'Flatten the content.');
}

/** Checks a JSON value before anything recurses into it. A section takes four levels of JSON. */
export function refuseDeepJson(value: unknown, depth: number = 0): void {
  if (typeof value !== 'object' || value === null) return;
  refuseDeep(depth / 4 - 2);
  for (const item of Object.values(value)) refuseDeepJson(item, depth + 1);
}
