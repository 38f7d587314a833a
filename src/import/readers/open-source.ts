import { posix } from 'node:path';
import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { pathInside } from '../../workspace/upload-folder.js';
import type { Workspace } from '../../workspace/workspace.js';
import { LocalFiles, NO_CONTENT } from '../local-files.js';
import { MARKDOWN_FILE, readMarkdown } from './markdown/folder.js';
import type { Source } from '../source.js';
import { isExport } from './wordpress/export-file.js';
import { readWordPress } from './wordpress/entries.js';

/** Reads a WordPress export, a folder of them, or Markdown. Both paths lie below the workspace. */
export async function openSource(
  workspace: Workspace,
  { path: given, media_path: givenMedia }: { path: string; media_path?: string },
  call: Call & { now: Date },
): Promise<Source> {
  const { path } = workspace.locate(pathInside(workspace, given), 'read');
  const kind = workspace.kindOf(path);
  // This throws the error that names the nearest file.
  if (!kind) workspace.read(path);
  const media =
    givenMedia === undefined ? undefined : workspace.locate(pathInside(workspace, givenMedia), 'read').path;
  if (media !== undefined && workspace.kindOf(media) !== 'folder')
    throw new ToolError(
      'NOT_FOUND',
      `media_path ${media} is no folder. Name the copy of the uploads folder.`,
    );

  const local = new LocalFiles(workspace);
  const folder = kind === 'folder' ? path : posix.dirname(path).replace(/^\.$/, '');
  const files =
    kind === 'folder' ? workspace.list({ dir: path, skip: NO_CONTENT }) : [workspace.locate(path, 'read')];
  const exports = files.filter(
    (file) => /\.(xml|wxr)$/i.test(file.path) && (kind === 'file' || isExport(file)),
  );
  const texts = files.filter((file) => MARKDOWN_FILE.test(file.path));
  const isAtTop = exports.some((file) => posix.dirname(file.path) === (folder || '.'));
  if (isAtTop || (exports.length > 0 && texts.length === 0))
    return readWordPress(exports, local, media, call);
  if (texts.length > 0) return readMarkdown(folder, files, local, media, call);
  throw new ToolError(
    'VALIDATION',
    `${path || '.'} holds neither a WordPress export (.xml) nor Markdown (.md). Unpack an archive first.`,
  );
}
