import { firstFew } from '../../../common/paging.js';
import { pathsIn, relinked } from '../../content/references/addresses.js';
import { knownVersions, mapVersions, type Versions } from '../../model/document.js';
import { mediaFolder } from '../../model/media-files.js';
import type { Relocation } from '../../model/moves.js';
import type { Owner } from './merge-documents.js';
import type { FileMerge, FilePlace } from './merge-files.js';
import type { Layout, Pairing } from './pairing.js';
import type { Merged } from './show-merge.js';

/**
 * The side that renames or moves a file rewrites only the references that it has. This makes those of the other side
 * follow in `documents`, and warns of those whose file is deleted.
 */
export function followFiles(
  { addresses: site }: Pairing,
  fileMerge: FileMerge,
  layout: Layout,
  merged: Map<Owner, Versions>,
  { documents, files }: Pick<Merged, 'documents' | 'files'>,
): void {
  const pathOf = ({ folder, name }: FilePlace): string =>
    mediaFolder(folder && layout.get(folder)) + name.normalize();
  const relocation: Relocation = [];
  const users = new Map<string, string[]>();
  for (const { from, to, isDeletedNow } of fileMerge.departures(layout, files)) {
    if (to) relocation.push([pathOf(from), pathOf(to)]);
    else if (isDeletedNow) users.set(pathOf(from), []);
  }
  if (relocation.length + users.size === 0) return;
  for (const [owner, versions] of merged) {
    const at = typeof owner === 'string' ? undefined : layout.get(owner);
    const next = mapVersions(versions, (one) => relinked(one, { relocation, before: at, after: at, site }));
    if (next) documents.set(owner, { versions: next, isEdited: true });
    for (const path of new Set(knownVersions(versions).flatMap((one) => pathsIn(one, at, site))))
      users.get(path)?.push(at?.url ?? (owner as string));
  }
  for (const [path, refs] of users)
    if (refs.length > 0)
      fileMerge.warnings.push(`${path} is deleted, but still used by ${firstFew(refs, 5)!.join(', ')}.`);
}
