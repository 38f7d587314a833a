import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { RECENT } from '../../backend/documents.js';
import { isPattern, pathOf } from '../../content/references/addresses.js';
import type { Reference } from '../../content/references/references.js';
import { type DocumentRef, isPage } from '../../model/document.js';
import { extensionOf, mediaFolder, SHARED_FOLDER } from '../../model/media-files.js';
import type { PageLocation } from '../../model/moves.js';
import type { AutomadSite } from '../../steps/site.js';
import { safeName } from '../media/file-names.js';

const MOST_NAMED = 5;

export interface Destination {
  /** A stored document, or the place of a page that does not exist yet and so has no files. */
  at: DocumentRef | PageLocation;
  /** True where a missing image is no reason to refuse. */
  lenient: boolean;
  /** True when the caller has seen to the files and links itself. */
  isChecked?: boolean;
}

/** The stored name of a file that is named as it was before its upload, or in another letter case. */
function storedName(name: string, names: string[]): string | undefined {
  const key = (one: string): string => safeName(one).replace(/\.jpeg$/, '.jpg');
  const wanted = key(name);
  return names.find((one) => one === name) ?? names.find((one) => key(one) === wanted);
}

export interface NewFiles {
  /** What to write in place of a target, where its file is there under another name. */
  found: Map<string, string>;
  /** The same, as each name is written and stored. */
  renamed: [written: string, stored: string][];
  missing: string[];
}

export function missingFileNotes({ missing }: NewFiles): string[] {
  const list = firstFew(missing, MOST_NAMED)?.join(', ');
  return list
    ? [
        `Not among the site's files, so visitors get nothing there: ${list}. Upload each, and use the name in the reply.`,
      ]
    : [];
}

/** Finds the files of the references that a write adds. An image that is surely missing is refused before visitors meet it. */
export async function findNewFiles(
  { backend }: AutomadSite,
  references: Reference[],
  { at, lenient, isChecked }: Destination,
): Promise<NewFiles> {
  const found = new Map<string, string>();
  const renamed: NewFiles['renamed'] = [];
  const local = references.filter(
    ({ kind, target, optional }) =>
      !optional &&
      !/^([a-z][\w+.-]*:|\/\/|#|\/(packages|cache|automad)\/)/i.test(target) &&
      !isPattern(target) &&
      (kind === 'image' || (/^(file|link)$/.test(kind) && /\.\w+([?#]|$)/.test(target))),
  );
  if (local.length === 0 || isChecked) return { found, renamed, missing: [] };
  const site = await backend.addresses();
  const isNew = typeof at !== 'string';
  const origin = isNew ? at : isPage(at) ? await backend.summary(at, RECENT) : undefined;
  const own = mediaFolder(origin);
  const listings = new Map<string, string[] | undefined>(isNew ? [[own, []]] : []);
  /** Undefined for a folder that Automad does not list. */
  async function namesIn(folder: string): Promise<string[] | undefined> {
    if (listings.has(folder)) return listings.get(folder);
    const pages =
      folder === own ? [origin] : folder === SHARED_FOLDER ? [undefined] : await backend.listPages(RECENT);
    const index = pages.findIndex((page) => mediaFolder(page) === folder);
    return listings.set(folder, index < 0 ? undefined : await backend.media.names(pages[index])).get(folder);
  }

  /** /about/team.jpg means a file of the page /about, which Automad serves from that page's folder. */
  async function folderOfPageAt(path: string | undefined): Promise<string[]> {
    const page = (await backend.listPages(RECENT)).find(({ url }) => path && url === posix.dirname(path));
    return page ? [mediaFolder(page)] : [];
  }

  const missing = new Set<string>();
  for (const reference of local) {
    const { kind, target } = reference;
    const [written = '', suffix = ''] = target.split(/(?=[?#])(.*)/s);
    const name = unescape(posix.basename(written));
    const isListed = site.fileTypes.includes(extensionOf(name));
    if (found.has(target) || (kind !== 'image' && !isListed)) continue;
    const path = pathOf(reference, origin, site);
    const folder = path && posix.join(posix.dirname(path), '/');
    const names = folder ? await namesIn(folder) : undefined;
    // Files can lie in folders below shared/, which nothing lists.
    if (names?.includes(name) || (!names && folder?.startsWith(SHARED_FOLDER))) continue;
    const elsewhere = !written.startsWith('/') || names ? [own, SHARED_FOLDER] : await folderOfPageAt(path);
    for (const place of new Set([...(folder ? [folder] : []), ...elsewhere])) {
      const stored = isListed && storedName(name, (await namesIn(place)) ?? []);
      if (!stored) continue;
      const address = (origin && place === own ? '' : place) + stored;
      found.set(target, (reference.literal ? address : encodeURI(address)) + suffix);
      renamed.push([written, address]);
      break;
    }
    if (found.has(target) || !path) continue;
    if (kind === 'image' && names && isListed && !lenient && !(isNew && folder === own)) {
      throw new ToolError(
        'VALIDATION',
        `There is no image ${written.slice(0, 100)} in ${folder}.${didYouMean(name, names)} Upload it first, or pass publish: false and upload it before publishing.`,
      );
    }
    missing.add(written.slice(0, 100));
  }
  return { found, renamed, missing: [...missing] };
}
