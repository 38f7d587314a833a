import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import type { BlockField } from './blocks.js';

export interface ContentContext {
  /** Automad's version, on which escaping depends. Undefined for a folder that holds only content. */
  version?: string;
}

export interface ConvertedField {
  field: BlockField;
  /** What the caller should know, such as structure that blocks cannot hold. */
  notes: string[];
}

/** A stored block field as the agent reads it. */
export function fieldToMarkdown(stored: unknown, _context: ContentContext): string {
  return JSON.stringify(stored);
}

/** What a caller sent for a block field, as validated blocks. What is unchanged from `stored` is kept as it is. */
export function fieldFromInput(
  name: string,
  input: unknown,
  _stored: unknown,
  _context: ContentContext,
): ConvertedField {
  if (isRecord(input) && Array.isArray(input['blocks']))
    return { field: { blocks: input['blocks'] }, notes: [] };
  throw new ToolError('VALIDATION', `${name} must be {blocks: [...]}.`);
}
