import { ToolError } from '../../common/errors.js';
import { firstFew } from '../../common/paging.js';
import { isRecord } from '../../common/records.js';
import { BlockBuilder } from './block-builder.js';
import {
  type BlockEntry,
  type BlockField,
  blockTree,
  flatten,
  idOf,
  typeOf,
  walkBlocks,
  withBlocks,
} from './blocks.js';
import type { ContentContext } from './escaping.js';
import { MOST_BLOCKS, MOST_FIELD_CHARACTERS, refuseDeepJson, refuseOver } from './limits.js';
import { refuseSpeltBreaks } from './markdown-code.js';
import { parseMarkdown } from './parse-markdown.js';
import { BlockParser } from './parsed-blocks.js';
import { remainingFaultNotes } from './validate.js';
import { joinMarkdown, showBlocks } from './write-markdown.js';

export type { ContentContext };

export interface ConvertedField {
  field: BlockField;
  /** What the caller should know, such as structure that blocks cannot hold. */
  notes: string[];
}

const MOST_NOTES = 10;
const SPLIT = 'Spread the content over several pages.';

/** A stored block field as the agent reads it. */
export function fieldToMarkdown(stored: unknown, context: ContentContext): string {
  return joinMarkdown(showBlocks(blockTree(stored), context));
}

/** Some clients send every value as a JSON string. A sentence in quotation marks is still Markdown. */
function unwrapped(name: string, input: unknown): unknown {
  if (typeof input !== 'string' || !/^\s*(\{\s*"|\[\s*\{|"[^]*\\n)/.test(input)) return input;
  try {
    const value: unknown = JSON.parse(input);
    return isRecord(value) && !('blocks' in value) && !('type' in value) ? input : value;
  } catch {
    if (!/^\s*\{\s*"blocks"/.test(input)) return input;
    throw new ToolError('VALIDATION', `${name} starts like {"blocks": …} but is not valid JSON.`);
  }
}

function listOfBlocks(name: string, value: unknown): unknown[] {
  const blocks = isRecord(value) ? ('type' in value ? [value] : value['blocks']) : value;
  if (!Array.isArray(blocks)) throw new ToolError('VALIDATION', `${name} takes Markdown or {blocks: [...]}.`);
  refuseDeepJson(blocks);
  refuseOver(MOST_FIELD_CHARACTERS * 4, JSON.stringify(blocks).length, 'characters of block JSON', SPLIT);
  return blocks;
}

function removalNote(name: string, removed: BlockEntry[], total: number): string {
  const counts = new Map<string, number>();
  for (const { block } of removed) counts.set(typeOf(block), (counts.get(typeOf(block)) ?? 0) + 1);
  const kinds = [...counts].map(([type, count]) => `${count} ${type || 'invalid'}`).join(', ');
  return `Removes ${removed.length} of ${total} blocks from ${name} (${kinds}).`;
}

/** Markdown or blocks, checked and ready to take the place of `replaced` among the blocks of a field. */
export function blocksFromInput(
  name: string,
  input: unknown,
  { replaced, all }: { replaced: BlockEntry[]; all: BlockEntry[] },
  context: ContentContext,
): { blocks: unknown[]; notes: string[] } {
  const leaving = new Set(flatten(replaced));
  const staying = all.filter((entry) => !leaving.has(entry));
  const builder = new BlockBuilder(name, replaced, new Set(staying.map(({ block }) => idOf(block))), context);
  const refuseMany = (count: number): void =>
    refuseOver(MOST_BLOCKS, staying.length + count, 'blocks in a field', SPLIT);
  const value = unwrapped(name, input);
  let blocks: unknown[];
  if (typeof value === 'string') {
    refuseOver(MOST_FIELD_CHARACTERS, value.length, 'characters of Markdown', SPLIT);
    refuseSpeltBreaks(name, value, () => JSON.stringify(replaced));
    const parser = new BlockParser(context);
    const parsedBlocks = parseMarkdown(value, parser);
    for (const note of parser.leftOverNotes()) builder.notes.add(note);
    refuseMany(flatten(parsedBlocks).length);
    blocks = builder.fromParsed(parsedBlocks);
  } else {
    const given = listOfBlocks(name, value);
    refuseMany(walkBlocks({ blocks: given }).length);
    blocks = builder.fromBlocks(given);
  }
  const removed = builder.removed();
  const notes = firstFew([...builder.notes], MOST_NOTES) ?? [];
  return { blocks, notes: removed.length > 0 ? [removalNote(name, removed, all.length), ...notes] : notes };
}

/** New blocks for a text that is all HTML, such as an imported post. `notes` names what was lost. */
export function fieldFromHtml(name: string, html: string, context: ContentContext): ConvertedField {
  refuseOver(MOST_FIELD_CHARACTERS, html.length, 'characters of HTML', SPLIT);
  const parser = new BlockParser(context);
  const parsedBlocks = parser.fromHtml(html);
  refuseOver(MOST_BLOCKS, flatten(parsedBlocks).length, 'blocks in a field', SPLIT);
  const builder = new BlockBuilder(name, [], new Set(), context);
  const field = { blocks: builder.fromParsed(parsedBlocks) } as BlockField;
  return { field, notes: [...builder.notes, ...parser.leftOverNotes()] };
}

/** What a caller sent for a block field, as validated blocks. What is unchanged from `stored` is kept as it is. */
export function fieldFromInput(
  name: string,
  input: unknown,
  stored: unknown,
  context: ContentContext,
): ConvertedField {
  const replaced = blockTree(stored);
  const { blocks, notes } = blocksFromInput(name, input, { replaced, all: flatten(replaced) }, context);
  const field = (blocks.length === 0 ? { blocks } : withBlocks(stored, blocks)) as BlockField;
  return { field, notes: [...notes, ...remainingFaultNotes(name, field, context)] };
}
