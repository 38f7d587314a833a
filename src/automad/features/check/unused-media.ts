import picomatch from 'picomatch';
import type { Findings } from '../../../audit/findings.js';
import { decoded } from '../../../audit/paths.js';
import type { Call } from '../../../common/call.js';
import { PHOTO_TYPES } from '../../backend/media.js';
import type { CheckedPage, SiteWide } from './content.js';
import { fetchAhead } from './fetch-ahead.js';
import { mediaFolder, type SiteFiles } from './site-files.js';

/** Automad links these from every page when they exist. */
const FOUND_BY_NAME = /^(favicon\.(ico|svg)|apple-touch-icon\.png|open-graph-logo\.png)$/;
const WORD_BREAK = /\\[nrt]|[\s"'`()<>=,;\\?#|[\]]+/;
const PATTERN = /^(?=.{1,200}$)[\w./{}-]*(\*[\w./{}-]*){1,3}$/;

/** The files that a text names, or matches with a pattern. It errs towards calling a file used. */
class Mentions {
  private readonly words: Set<string>;
  private readonly patterns: picomatch.Matcher[];

  constructor(private readonly text: string) {
    this.words = new Set(
      text
        .split(WORD_BREAK)
        .filter((word) => word.includes('.'))
        .map(decoded),
    );
    const patterns = [...this.words].filter((word) => PATTERN.test(word));
    if (text.includes('"type":"filelist"') && !/"glob":"[^"]/.test(text)) patterns.push('*');
    if (/\sin\s+filelist\b/i.test(text)) patterns.push(`*.{${PHOTO_TYPES.join(',')}}`);
    this.patterns = patterns.map((pattern) => picomatch(pattern, { nocase: true }));
  }

  get paths(): string[] {
    return [...this.words].flatMap((word) => /\/(pages|shared)\/.*/.exec(word)?.[0] ?? []);
  }

  has(file: string): boolean {
    const isNamed = WORD_BREAK.test(file) ? this.text.includes(file) : this.words.has(file);
    return isNamed || this.patterns.some((matches) => matches(file));
  }
}

export interface MediaUse {
  pages: CheckedPage[];
  siteWide: SiteWide;
  themeText: string;
  /** The paths that links and images resolve to. */
  used: Set<string>;
}

/** A file counts as used when a draft needs it, too. */
export async function findUnusedMedia(
  { pages, siteWide, themeText, used }: MediaUse,
  files: SiteFiles,
  findings: Findings,
  call: Call,
): Promise<void> {
  const texts = pages.map(({ document: { draft, published } }) => JSON.stringify([draft, published]));
  const everywhere = new Mentions(JSON.stringify(siteWide.documents) + themeText);
  const fromRoot = new Mentions(texts.filter((text) => /\/(pages|shared)\//.test(text)).join('\n'));
  const named = new Set([...used, ...everywhere.paths, ...fromRoot.paths]);
  const textOf = new Map(pages.map(({ summary }, index) => [summary, texts[index]!]));
  const progress: Call['progress'] = (done, total) => call.progress(done, total, 'Looking for unused media');
  for await (const [page, names] of fetchAhead(
    [...textOf.keys(), undefined],
    (owner) => files.mediaOf(owner),
    { ...call, progress },
  )) {
    let own: Mentions | undefined;
    for (const file of names) {
      const path = mediaFolder(page) + file;
      if (named.has(path) || everywhere.has(path) || fromRoot.has(path)) continue;
      if (
        page
          ? everywhere.has(file) || (own ??= new Mentions(textOf.get(page)!)).has(file)
          : FOUND_BY_NAME.test(file)
      )
        continue;
      findings.add(
        { rule: 'site/unused-media', message: 'Nothing links to the file or shows it.' },
        page ? { url: page.url, file } : { document: 'shared', file },
      );
    }
  }
}
