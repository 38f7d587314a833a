import { ToolError } from '../../../common/errors.js';
import { extensionOf } from '../../model/media-files.js';
import { slugOf } from '../../model/slug.js';

const LONGEST_STEM = 80;
const LONGEST_GIVEN = 500;

function stemOf(name: string): string {
  return name.slice(0, name.length - extensionOf(name).length).replace(/\.$/, '');
}

/**
 * A name that Automad stores unchanged and that its image block can show. It has one dot, because a web server may
 * run "a.php.png" as PHP.
 */
export function safeName(given: string, extension: string = extensionOf(given)): string {
  const stem = extensionOf(given) === extension ? stemOf(given) : given;
  return `${slugOf(stem.slice(0, LONGEST_GIVEN), { longest: LONGEST_STEM })}.${extension}`;
}

export function lastName(path: string): string {
  return path.trim().split(/[\\/]/).at(-1) ?? '';
}

export function requireAllowedType(name: string, allowedTypes: string[]): void {
  if (allowedTypes.includes(extensionOf(name))) return;
  const wayOut = /^hei[cf]$/.test(extensionOf(name))
    ? ' Export the HEIC photo as a JPEG, and send that.'
    : '';
  throw new ToolError(
    'VALIDATION',
    `${name.slice(0, LONGEST_STEM)} is not of a type that this site allows: ${allowedTypes.join(', ')}.${wayOut}`,
  );
}

/** The name to store a new file under. The media type stands in for an extension that is missing or is a script's. */
export function nameForNewFile(given: string, mimeType: string | undefined, allowedTypes: string[]): string {
  const name = lastName(given);
  const subtype = /^\w+\/(\w+)/.exec(mimeType?.toLowerCase() ?? '')?.[1] ?? '';
  const fromType = mimeType === 'audio/mpeg' ? 'mp3' : subtype.replace('jpeg', 'jpg');
  if (!allowedTypes.includes(extensionOf(name)) && allowedTypes.includes(fromType))
    return safeName(name || 'file', fromType);
  requireAllowedType(name, allowedTypes);
  return safeName(name);
}

/** A rename never changes a file's type, so `given` may leave the extension out. */
export function nameForRename(given: string, oldName: string, allowedTypes: string[]): string {
  const [extension, wanted] = [extensionOf(oldName), extensionOf(given)];
  if (lastName(given) !== given.trim())
    throw new ToolError('VALIDATION', 'new_name is a name without a folder. Use move to change the folder.');
  if (wanted !== extension && allowedTypes.includes(wanted))
    throw new ToolError('VALIDATION', `Renaming does not convert a file. End new_name with .${extension}.`);
  return safeName(given.trim(), extension);
}
