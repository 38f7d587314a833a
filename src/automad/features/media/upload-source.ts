import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { type Content, contentOfFile } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import { pathInside, uploadFolder } from '../../../workspace/upload-folder.js';
import { LARGEST_MEDIA_BYTES, sizeText } from '../../model/media-files.js';
import { type AutomadSite, POLICY_FILE } from '../../steps/site.js';
import { lastName, requireAllowedType } from './file-names.js';

export interface UploadSource {
  path?: string;
  base64?: string;
  filename?: string;
  mimeType?: string;
}

/** A file on its way to the site. */
export interface NewFile {
  bytes: Content;
  /** As it was given, not yet made safe. */
  name: string;
  mimeType?: string;
}

function refuseOversize(bytes: number): void {
  if (bytes <= LARGEST_MEDIA_BYTES) return;
  throw new ToolError(
    'VALIDATION',
    `The file has ${sizeText(bytes)}; the limit is ${sizeText(LARGEST_MEDIA_BYTES)}. Upload it in the dashboard.`,
  );
}

/** `requireType` judges the file's own name, or another one could publish a config file or a private page's data. */
export function readFromMediaFolder(
  site: AutomadSite,
  given: string,
  requireType: (name: string) => void,
): Content {
  const workspace = uploadFolder(site.settings.mediaPath, POLICY_FILE);
  const path = pathInside(workspace, given);
  const { real } = workspace.locate(path, 'read');
  // For anything but a file, this throws the error that fits.
  if (!statSync(real, { throwIfNoEntry: false })?.isFile()) return workspace.read(path);
  requireType(posix.basename(workspace.realName(real) ?? ''));
  refuseOversize(statSync(real).size);
  return contentOfFile(real);
}

function decodeBase64(given: string): { bytes: Buffer; mimeType?: string } {
  const [header = '', mimeType] = /^data:([^,;]*)[^,]{0,100};base64,/.exec(given.slice(0, 300)) ?? [];
  const text = given.slice(header.length);
  refuseOversize(Buffer.byteLength(text, 'base64'));
  // Node would skip what is not base64, and the file would be damaged without a word.
  if (/[^\w+/\s=-]|=\s*[^=\s]/.test(text))
    throw new ToolError(
      'VALIDATION',
      'source.base64 is not base64. Encode the whole file, or send source.path.',
    );
  return { bytes: Buffer.from(text, 'base64'), mimeType };
}

export function readSource(site: AutomadSite, source: UploadSource, allowedTypes: string[]): NewFile {
  const { path, base64, filename, mimeType } = source;
  if (path !== undefined && base64 === undefined)
    return {
      bytes: readFromMediaFolder(site, path, (name) => requireAllowedType(name, allowedTypes)),
      name: filename ?? lastName(path),
      mimeType,
    };
  if (path !== undefined || base64 === undefined || filename === undefined)
    throw new ToolError('VALIDATION', 'source takes either path, or base64 and filename.');
  const decoded = decodeBase64(base64);
  return { bytes: decoded.bytes, name: filename, mimeType: mimeType ?? decoded.mimeType };
}
