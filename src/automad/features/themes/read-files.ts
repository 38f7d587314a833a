import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { REPLY_CHARACTERS } from '../../../common/paging.js';
import { isBinary } from '../../../workspace/text-file.js';
import type { ListedFile, Workspace } from '../../../workspace/workspace.js';
import { existingFile, isInTheme, LIBRARIES, themePath } from '../../templates/theme-path.js';
import { type MoreRows, rowsFrom } from './list-themes.js';

/** Minified code and inline images need more tokens for their size than the JSON of other replies. */
const PART_BYTES = Math.floor((REPLY_CHARACTERS * 2) / 3);

export interface FileRow {
  relPath: string;
  absPath: string;
  size: number;
}

/** The files of a theme, or of one folder in it. Libraries are listed only when `given` leads into them. */
export function listFiles(
  themes: Workspace,
  theme: string,
  given: string = '',
  offset?: number,
): (FileRow | MoreRows)[] {
  const { key, path, relPath } = themePath(themes, theme, given === '/' ? '' : given, 'read');
  const themeFolder = themes.locate(key, 'read').real;
  const nameOf = (file: Pick<ListedFile, 'path'>): string => file.path.slice(key.length + 1);
  const kind = themes.kindOf(path);
  if (!kind) {
    const folders = themes
      .list({ dir: key, skip: LIBRARIES })
      .map((file) => nameOf(file).replace(/\/[^/]+$/, ''));
    throw new ToolError(
      'NOT_FOUND',
      `${key} has no folder ${relPath}.${didYouMean(relPath, new Set(folders))}`,
    );
  }
  const files = kind === 'file' ? [themes.locate(path, 'read')] : themes.list({ dir: path, skip: LIBRARIES });
  const rows = files
    .filter(({ real }) => isInTheme(themes, themeFolder, real))
    .map((file) => ({
      relPath: nameOf(file),
      absPath: join(themes.root, file.path),
      size: statSync(file.real).size,
    }));
  return rowsFrom(rows, offset);
}

function characterStart(bytes: Buffer, offset: number): number {
  let start = offset;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}

export interface FileContent {
  relPath: string;
  size: number;
  content?: string;
  binary?: true;
  next?: number;
  note?: string;
}

/** A long text comes in parts, which end with a line where they can. `offset` counts bytes. */
export function readFile(themes: Workspace, theme: string, given: string, offset: number = 0): FileContent {
  const { path, relPath } = existingFile(themes, theme, given, 'read');
  const bytes = themes.read(path);
  const size = bytes.length;
  if (isBinary(bytes)) return { relPath, size, binary: true, note: 'Not UTF-8 text, so it is not shown.' };
  const start = characterStart(bytes, offset);
  const limit = start + PART_BYTES;
  const lineEnd = bytes.lastIndexOf('\n', limit - 1) + 1;
  const next = limit >= size ? undefined : lineEnd > start ? lineEnd : characterStart(bytes, limit);
  const content = new TextDecoder('utf-8', { ignoreBOM: start > 0 }).decode(bytes.subarray(start, next));
  const note = next ? 'Only a part: read on with offset, and change the file with edit.' : undefined;
  return { relPath, content, size, next, note };
}
