import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, parse } from 'node:path';
import { ToolError } from '../common/errors.js';
import { unlessMissing } from '../common/files.js';
import { storedPath } from './near-files.js';
import { Workspace } from './workspace.js';

function resolved(path: string): string {
  return unlessMissing(() => realpathSync.native(path)) ?? path;
}

/** The folder that local files are taken from: the one that is set, or else the working directory. */
export function uploadFolder(setting: string | undefined, policyFile: string): Workspace {
  const workspace = new Workspace(setting ?? process.cwd(), policyFile);
  // Editors often start a server in the home or root folder, where everything private would be in reach.
  const holdsHome = workspace.realName(resolved(homedir())) !== undefined;
  if (setting === undefined && (holdsHome || workspace.root === parse(workspace.root).root)) {
    throw new ToolError(
      'UNSUPPORTED',
      'Sitewright runs in the home or root folder, and reads no uploads from there. Set AUTOMAD_MEDIA_PATH to the folder that holds them, or upload as base64.',
    );
  }
  return workspace;
}

/** A path from the root of that folder, for one that may be absolute. */
export function pathInside(workspace: Workspace, given: string): string {
  const path = isAbsolute(given) ? workspace.realName(resolved(storedPath(given))) : given;
  if (path !== undefined) return path;
  throw new ToolError(
    'FORBIDDEN',
    `${given} is outside the media folder, ${workspace.root}. Copy it there first.`,
  );
}
