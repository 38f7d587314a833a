import { ToolError } from '../../../common/errors.js';
import { extensionOf } from '../../model/media-files.js';

const BINARY_TYPE =
  /^(a?png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|cur|woff2?|[ot]tf|eot|mp[34]|m4[av]|mov|webm|og[gv]|wav|pdf|zip|gz|svgz|wasm)$/;
const TEXT_ASSET_TYPE = /^(svg|css|m?js)$/;
const BY_PATH = 'Put the file under AUTOMAD_MEDIA_PATH, and pass its path as source.';

export function isBinaryType(path: string): boolean {
  return BINARY_TYPE.test(extensionOf(path));
}

/** Text is stored as text, so base64 would make a file that no browser can show. */
export function refuseTextAsAsset(path: string, text: string): void {
  if (isBinaryType(path))
    throw new ToolError(
      'VALIDATION',
      `${path} must be a binary file, and text or base64 is none. ${BY_PATH}`,
    );
  if (extensionOf(path) === 'svg' && !/^\s*</.test(text))
    throw new ToolError(
      'VALIDATION',
      `${path} must be SVG markup, not base64 or a data URL. Send the markup.`,
    );
}

/** Visitors can download a theme's files, so only assets are copied, and never under another type. */
export function requireSameAssetType(source: string, target: string): void {
  const [from, to] = [source, target].map((path) => extensionOf(path).replace('jpeg', 'jpg'));
  if (!isBinaryType(source) && !TEXT_ASSET_TYPE.test(from!))
    throw new ToolError(
      'VALIDATION',
      `${source} is no image, font, video, stylesheet or script. Send text as content.`,
    );
  if (from !== to)
    throw new ToolError('VALIDATION', `Copying does not convert a file. End path with .${from}.`);
}
