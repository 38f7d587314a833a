import { escapeUTF8 } from 'entities/escape';
import type { LossKind } from '../../../import/losses.js';
import type { ImportedFile, Relinker } from '../../../import/relinker.js';
import type { Entry, Part, Source } from '../../../import/source.js';
import { figureOf } from '../../../import/text.js';
import { BlockBuilder } from '../../content/block-builder.js';
import { mergeFields } from '../../content/field-values.js';
import { MOST_TITLE_CHARACTERS } from '../../content/limits.js';
import { fitsImageBlock } from '../../content/validate.js';
import type { Fields, PageUrl } from '../../model/document.js';
import { sizeText } from '../../model/media-files.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { MediaStep } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import type { CreateStep } from '../../steps/tree-steps.js';
import { withWorkingReferences } from '../documents/new-content.js';
import { blocksOfParts } from './blocks.js';
import type { Look } from './looks.js';
import { importKeyOf } from './places.js';

const LONGEST_SUMMARY = 5000;

export interface PageWork {
  site: AutomadSite;
  source: Source;
  relinker: Relinker;
  version: string | undefined;
}

export interface ImportedPage {
  create: CreateStep;
  uploads: MediaStep[];
  files: ImportedFile[];
}

function plainFields(entry: Entry, look: Look, lose: (kind: LossKind, detail: string) => void): Fields {
  const { title, date, tags, extra } = entry;
  const [excerpt, description] = [entry.excerpt, entry.description].map((text) =>
    text?.slice(0, LONGEST_SUMMARY),
  );
  for (const name of Object.keys(extra))
    lose('field', `${name}: ${JSON.stringify(extra[name]).slice(0, 200)}`);
  if (excerpt && description && !look.excerpt) lose('field', `excerpt: ${excerpt}`);
  for (const tag of tags) if (tag.includes(',')) lose('converted', `A tag cannot hold a comma: ${tag}`);
  // Escaping makes a title longer.
  const short = title.slice(0, MOST_TITLE_CHARACTERS / 2).toWellFormed();
  if (short !== title || excerpt !== entry.excerpt)
    lose('converted', `Shortened: ${short === title ? entry.excerpt : title}`);
  return {
    // PHP takes "0" for an empty title.
    title: short === '0' ? '0.' : short,
    date,
    tags: tags.map((tag) => tag.replace(/\s*,\s*/g, ' ')),
    metaDescription: description ?? excerpt,
    ...(look.excerpt && { [look.excerpt]: excerpt ?? description }),
    private: entry.isPrivate || undefined,
    hidden: entry.isUnlisted || undefined,
  };
}

/** The steps that make one entry, with its files in its own folder. */
export async function importedPage(
  { site, source, relinker, version }: PageWork,
  entry: Entry,
  url: PageUrl,
  look: Look,
): Promise<ImportedPage> {
  const lose = (kind: LossKind, detail: string): void => source.losses.add(kind, entry.where, detail);
  const context = { version };
  const { relink, files } = relinker.for(entry);
  const parts: Part[] = await entry.content(relink);
  const sent = plainFields(entry, look, lose);
  const captions = new Map<string, string>();

  const found = entry.cover && (await relink(entry.cover.src, true));
  if (entry.cover && found !== null) {
    const [src, alt] = [found ?? entry.cover.src, entry.cover.alt];
    // A template that resizes its image fails on the same files as an image block.
    const field = found && fitsImageBlock(found, context) ? look.cover : undefined;
    if (found && fitsImageBlock(found, context)) sent['openGraphImage'] = found;
    if (field) Object.assign(sent, { [field]: src }, look.coverAlt && { [look.coverAlt]: alt });
    if (field && alt && !look.coverAlt) captions.set(src, alt);
    const isShown = (field && !/pagelist|thumb/i.test(field)) || JSON.stringify(parts).includes(src);
    if (!isShown) parts.unshift({ kind: 'html', html: figureOf({ src, alt, caption: '' }) });
  }

  const blocks = blocksOfParts(look.body, parts, { context, captions, lose });
  if (entry.folder) {
    const list = {
      type: 'pagelist',
      data: { type: 'children', sortField: 'date', sortOrder: 'desc', limit: 100 },
      notes: new Set<string>(),
    };
    blocks.push(...new BlockBuilder('list', [], new Set(), context).fromParsed([list]));
  }
  const name = lastSegment(url);
  const own = {
    template: look.template,
    theme: look.theme,
    slug: name,
    importKey: importKeyOf(entry),
    [look.body]: { blocks },
  };
  const { fields, notes } = await withWorkingReferences(site, {}, mergeFields(own, sent, context).fields, {
    at: { url, path: `${url}/` },
    lenient: true,
    isChecked: true,
  });
  for (const note of notes) lose('dead_link', note);

  // Texts that were built piece by piece take several times their room until they are copied.
  const compact: Fields = JSON.parse(JSON.stringify(fields));
  const sorted = [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  return {
    create: {
      kind: 'page-create',
      place: { parent: parentUrl(url), name },
      versions: entry.isDraft ? { draft: compact } : { published: compact },
      draftBy: entry.isDraft ? site.caller : undefined,
      checkedLater: true,
    },
    uploads: sorted.flatMap(({ name: file, blob, bytes }) => {
      // Automad reads a caption as Markdown.
      const caption = (captions.get(file) ?? '').replace(/[<>]|&(?=#?\w+;)/g, escapeUTF8);
      const after = { size: sizeText(bytes), caption, content: blob };
      // An undo takes them to the trash with their page.
      return blob
        ? { kind: 'media' as const, url, name: file, before: null, after, undoneAlong: true as const }
        : [];
    }),
    files: sorted,
  };
}
