import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { mapDocumentTexts } from '../../content/document-texts.js';
import type { ContentContext } from '../../content/escaping.js';
import type { Query, QueryArguments } from '../../content/query.js';
import { targetsIn } from '../../content/references/references.js';
import { changeVisibleText, type StoredText } from '../../content/visible-text.js';
import { asStored, type Fields, textOf } from '../../model/document.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { visibilityOf } from '../../steps/visibility.js';
import { type DocumentEdit, editDocument } from '../documents/edit-document.js';
import {
  candidatePages,
  MOST_NAMED,
  named,
  onlyPublishedNote,
  queryOf,
  scan,
  type Scanned,
} from './find-in-site.js';

function replacedFields(
  { ref, document, hits }: Scanned,
  query: Query,
  replacement: string,
  context: ContentContext,
): Fields {
  const keyOf = ({ role, escaping, source }: StoredText): string => `${role} ${escaping} ${source}`;
  const matchesOf = new Map(hits.map(({ text, matches }) => [keyOf(text), matches]));
  const fields = asStored(
    mapDocumentTexts(document.fields, context, (text) => {
      const changes = matchesOf.get(keyOf(text))?.map((match) => query.change(match, replacement));
      return changes ? changeVisibleText(text, changes) : text.source;
    }),
  );
  // PHP takes "0" for an empty title.
  if (fields['title'] !== document.fields['title'] && ['', '0'].includes(textOf(fields['title']))) {
    throw new ToolError('VALIDATION', `This would leave ${ref} without a title. Narrow the query.`);
  }
  return fields;
}

/** A changed address or name often lingers in a link or a tag, which the caller will want to know. */
async function leftAloneNotes(site: AutomadSite, query: Query, scanned: Scanned[]): Promise<string[]> {
  const pages = await site.backend.listPages();
  const places = {
    'link targets': scanned.map(({ ref, document }) => ({ ref, texts: targetsIn(document.fields, 'link') })),
    tags: pages.map(({ url, tags }) => ({ ref: url, texts: tags })),
  };
  const notes = (): string[] =>
    Object.entries(places).flatMap(([place, documents]) => {
      const matching = documents.filter(({ texts }) =>
        texts.some((text) => query.matches(text.normalize()).length > 0),
      );
      return matching.length > 0
        ? `Matching ${place} stay as they are in ${named(matching.map(({ ref }) => ref))}.`
        : [];
    });
  return query.guarded(notes, pages.length);
}

export interface ReplacePreview {
  replaced: number;
  in?: string;
  /** Where visitors get the replacement, if that is not everywhere. */
  live_in?: string;
  /** Where it waits in a draft. */
  drafts_in?: string;
  not_published?: string[];
  notes?: string[];
}

export interface ReplaceReply extends ReplacePreview {
  ok: true;
  /** True when visitors get every replacement. */
  published?: boolean;
}

export async function planReplace(
  args: QueryArguments & { replace?: string; publish?: boolean },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<DocumentStep, ReplaceReply, ReplacePreview>> {
  const { replace = '' } = args;
  const query = queryOf(args);
  const scanned = await scan(
    site,
    query,
    { urls: await candidatePages(site, args), siteWide: true },
    planning,
  );
  const notes = (await leftAloneNotes(site, query, scanned)).concat(onlyPublishedNote(scanned) ?? []);
  const context = { version: await site.backend.version() };
  // Left undefined, a waiting draft is never published, not even one of our own.
  const publish = args.publish === false ? false : undefined;

  const edits: DocumentEdit[] = [];
  const unseen = new Map<string, string[]>();
  const live: string[] = [];
  let replaced = 0;
  for (const found of scanned.filter(({ count }) => count > 0)) {
    const { ref, document, count } = found;
    const edit = await editDocument(
      site,
      opened(site, ref, document),
      replacedFields(found, query, replace, context),
      publish,
    );
    if (!edit.step) continue;
    edits.push(edit);
    replaced += count;
    const { why } = await visibilityOf(site, ref, edit.step.after, edit.draftReason);
    if (!why) live.push(ref);
    else if (!unseen.get(why)?.push(ref)) unseen.set(why, [ref]);
  }
  const outcome: ReplacePreview = {
    replaced,
    in: named(edits.map(({ document }) => document.ref)) || undefined,
    live_in: (unseen.size > 0 && named(live)) || undefined,
    drafts_in: named(edits.flatMap(({ step }) => (step?.after.draft ? step.ref : []))) || undefined,
    not_published:
      unseen.size > 0
        ? [...unseen].slice(0, MOST_NAMED).map(([why, refs]) => `${named(refs)}: ${why}`)
        : undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
  return {
    summary: `Replace ${JSON.stringify(args.query.slice(0, 60))} with ${JSON.stringify(replace.slice(0, 60))}`,
    target: 'site',
    preview: outcome,
    steps: edits.flatMap(({ step }) => step ?? []),
    reply: (): ReplaceReply => ({
      ok: true,
      published: edits.length > 0 ? unseen.size === 0 : undefined,
      ...outcome,
    }),
  };
}
