import { posix } from 'node:path';
import { decoded } from '../../../audit/paths.js';
import { type Fault, type FixCall, quoted, todo } from '../../../audit/rules.js';
import { escapeRegExp } from '../../../common/find-replace.js';
import { hashOf } from '../../../common/hash.js';
import { roleOf, stringsOf } from '../../content/block-types.js';
import { dataOf, typeOf } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import { isResizable } from '../../content/validate.js';
import { extensionOf, PHOTO_TYPES, SHARED_FOLDER } from '../../model/media-files.js';
import { has, lacks } from '../../model/releases.js';
import { safeName } from '../media/file-names.js';

export const AS_FIGURE: Pick<Fault, 'hint' | 'repair'> = {
  hint: 'Make it an HTML figure, which the browser loads. The fix keeps alt text, caption and link.',
  repair: { asFigure: true },
};

function fileNameIn(url: string): string {
  return decoded(posix.basename(URL.parse(url, 'https://host.invalid')?.pathname ?? ''));
}

/** The images that Automad resizes as it renders a block, and downloads first if they are remote. */
export function resizedImagesOf(block: unknown): string[] {
  return Object.entries(dataOf(block)).flatMap(([key, value]) =>
    roleOf(typeOf(block), key) === 'image' ? stringsOf(value).filter(Boolean) : [],
  );
}

/**
 * A folder cannot tell what a URL serves without fetching it, so this goes by the release and the address alone,
 * and a running site is judged the same.
 */
export function mayFailOn(url: string, context: ContentContext): boolean {
  if (!isResizable(url, context)) return true;
  if (!url.includes('://') || has(context.version, 'literalImageNames')) return false;
  return lacks(context.version, 'optionalImageFiles') || !PHOTO_TYPES.includes(extensionOf(fileNameIn(url)));
}

export function failingImage(url: string): Fault {
  const cause = url.includes('://')
    ? `Automad downloads ${quoted(url)} as it renders, and answers 500 when that gives no JPEG, PNG, GIF or WebP`
    : `Automad cannot resize ${quoted(url)}, for its type or its name, and answers 500`;
  return {
    rule: 'site/invalid-block',
    severity: 'error',
    message: `${cause}: here, in the feed and in lists that show this page.`,
    ...AS_FIGURE,
  };
}

/** The copy's name is made unique, since many addresses end alike. */
export function remoteImage(url: string): Fault {
  const name = fileNameIn(url);
  const filename = safeName(
    `${posix.parse(name).name.slice(0, 40)}-${hashOf(url).slice(0, 6)}`,
    extensionOf(name),
  );
  const isKnown = [...PHOTO_TYPES, 'svg'].includes(extensionOf(name));
  const calls: FixCall[] = [
    {
      action: 'media.import',
      import_url: url.replace(/^\/\//, 'https://'),
      filename: isKnown ? filename : posix.parse(filename).name,
    },
    {
      action: 'site.replace',
      query: `^${escapeRegExp(url).replaceAll('&', '&(?:amp;)?')}$`,
      replace: isKnown ? SHARED_FOLDER + filename : todo('the path that import gave'),
      in: 'links',
      is_regex: true,
      is_case_sensitive: true,
    },
  ];
  return {
    rule: 'site/remote-image',
    message: `The image ${quoted(url)} lies on another host.`,
    repair: { calls },
  };
}
