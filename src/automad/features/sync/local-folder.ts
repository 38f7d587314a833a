import { isAbsolute, resolve } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { realPathOf } from '../../../workspace/workspace.js';
import { type AutomadSite, POLICY_FILE } from '../../steps/site.js';
import { uploadFolder } from '../../../workspace/upload-folder.js';

/** The real path of a folder that a tool call names. It lies under the media folder, as an upload does. */
export function localFolder(site: AutomadSite, given: string, access: 'read' | 'write'): string {
  const workspace = uploadFolder(site.settings.mediaPath, POLICY_FILE);
  const path = isAbsolute(given) ? workspace.realName(realPathOf(resolve(given))) : given;
  if (path === undefined || (access === 'write' && workspace.locate(path, access).real === workspace.root))
    throw new ToolError(
      'FORBIDDEN',
      `${given} is not below the media folder, ${workspace.root}. Name a folder inside it, or use the command line.`,
    );
  return workspace.locate(path, access).real;
}
