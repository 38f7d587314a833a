import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ReviewData } from '../../../actions/views.js';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { sha256 } from '../../../common/hash.js';
import { writeAtomically } from '../../../workspace/atomic-write.js';

/** As JSON, a part stays under the 150,000 characters that a client passes to a view. */
const PART_CHARACTERS = 100_000;

/** A name that tells the person who is mailed the file what it is. */
function fileOf(stateFolder: string, stage: string): string {
  const key = stage.normalize().toLowerCase();
  const plain = key
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^a-z0-9]+/g, '-');
  return join(
    stateFolder,
    'reviews',
    `review-${plain === key ? key : `${plain}-${sha256(key).slice(0, 8)}`}.html`,
  );
}

function partOf(html: string, stage: string, index: number): ReviewData {
  const parts = Math.ceil(html.length / PART_CHARACTERS);
  // A cut through an emoji would leave halves that not every client carries.
  const cut = (at: number): number => at - Number(/[\uDC00-\uDFFF]/.test(html.charAt(at)));
  const text = html.slice(cut(index * PART_CHARACTERS), cut((index + 1) * PART_CHARACTERS));
  return { stage, revision: sha256(html).slice(0, 12), parts, text };
}

/** Replaces the last review of a stage. Returns its path, and the first part for a view. */
export function storeReview(
  stateFolder: string,
  stage: string,
  html: string,
): { path: string; view: ReviewData } {
  const path = fileOf(stateFolder, stage);
  const text = html.toWellFormed();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, text, { mode: 0o600 });
  return { path, view: partOf(text, stage, 0) };
}

/** A later part of the stored file. It outlasts its stage, so a chat can still show it after the release. */
export function reviewPart(stateFolder: string, stage: string, index: number): ReviewData {
  const html = unlessMissing(() => readFileSync(fileOf(stateFolder, stage), 'utf8'));
  if (html === undefined)
    throw new ToolError('NOT_FOUND', `No review of "${stage}" is stored. Call automad_review without part.`);
  return partOf(html, stage, index);
}
