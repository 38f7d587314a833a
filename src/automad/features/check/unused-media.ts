import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Findings } from '../../../audit/findings.js';
import { decoded } from '../../../audit/paths.js';
import { dataOf, typeOf, walkBlocks } from '../../content/blocks.js';
import { isPattern, pathsIn, type SiteAddresses } from '../../content/references/addresses.js';
import { referencesIn } from '../../content/references/references.js';
import { componentsIn, type Fields, knownVersions, textOf } from '../../model/document.js';
import { kindOfField } from '../../model/field-kinds.js';
import { mediaFolder, PHOTO_TYPES } from '../../model/media-files.js';
import type { CheckedPage, SiteWide } from './content.js';
import { type FolderOfFiles, placeOfFile } from './media-folders.js';

/** Automad links these from every page when they exist. */
const FOUND_BY_NAME = /^(favicon\.(ico|svg)|apple-touch-icon\.png|open-graph-logo\.png)$/;
const WORD_BREAK = /[\s"'`()<>=,;\\?#|[\]]+/;

/** Names, paths and patterns. */
class Wanted {
  private readonly exact: Set<string>;
  private readonly patterns: picomatch.Matcher[];

  constructor(texts: Iterable<string>) {
    this.exact = new Set(texts);
    this.patterns = [...this.exact].flatMap((text) =>
      isPattern(text) ? picomatch(text, { nocase: true }) : [],
    );
  }

  has(file: string): boolean {
    return this.exact.has(file.normalize()) || this.patterns.some((matches) => matches(file));
  }
}

/** Templates and scripts can put a name together, so each word of theirs that could be a file counts. */
function wordsOfCode(code: string): string[] {
  const words = code
    .split(WORD_BREAK)
    .filter((word) => word.includes('.'))
    .map(decoded);
  const photos = /\sin\s+filelist\b/i.test(code) ? [`*.{${PHOTO_TYPES.join(',')}}`] : [];
  return [...words, ...words.flatMap((word) => /\/(pages|shared)\/.*/.exec(word)?.[0] ?? []), ...photos];
}

/** The names and patterns in a document that no reference resolves: those in its code, and a bare file list. */
function looseNamesIn(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (['script', 'html'].includes(kindOfField(name))) return wordsOfCode(textOf(value));
    const holders = kindOfField(name) === 'components' ? componentsIn(fields) : [value];
    return holders.flatMap(walkBlocks).flatMap(({ block }) => {
      if (typeOf(block) === 'filelist') return dataOf(block)['glob'] ? [] : '*';
      const code = { snippet: dataOf(block)['snippet'], raw: dataOf(block)['code'] }[typeOf(block)];
      return wordsOfCode(textOf(code));
    });
  });
}

export interface MediaUse {
  pages: CheckedPage[];
  siteWide: SiteWide;
  addresses: SiteAddresses;
  themeText: string;
  /** The paths that the rendered pages point at. */
  used: Set<string>;
}

/** A file counts as used when a draft needs it, too. */
export function findUnusedMedia(
  { pages, siteWide, addresses, themeText, used }: MediaUse,
  folders: FolderOfFiles[],
  findings: Findings,
): void {
  const everywhere = Object.values(siteWide.documents).flatMap(knownVersions);
  // What the shared data, a component or the theme names without a folder may be a file of any page.
  const anywhere = new Wanted([
    ...wordsOfCode(themeText),
    ...everywhere.flatMap((fields) => [
      ...looseNamesIn(fields),
      ...referencesIn(fields).map(({ target }) => target.replace(/[?#].*/s, '')),
    ]),
  ]);
  const paths = new Wanted([
    ...used,
    ...everywhere.flatMap((fields) => pathsIn(fields, undefined, addresses)),
    ...pages.flatMap(({ summary, document }) =>
      knownVersions(document).flatMap((fields) => [
        ...pathsIn(fields, summary, addresses),
        ...looseNamesIn(fields).map((name) => posix.resolve(mediaFolder(summary), name)),
      ]),
    ),
  ]);
  for (const folder of folders) {
    const { page, names } = folder;
    for (const file of names) {
      const path = mediaFolder(page) + file;
      if (paths.has(path) || anywhere.has(path) || (page ? anywhere.has(file) : FOUND_BY_NAME.test(file)))
        continue;
      findings.add(
        {
          rule: 'site/unused-media',
          message: 'Nothing links to the file or shows it.',
          repair: { calls: [{ action: 'media.delete', url: page?.url, filename: file }] },
        },
        placeOfFile(folder, file),
      );
    }
  }
}
