import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { walkBlocks } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import { blockProblems } from '../../content/validate.js';
import { changeVisibleText, visibleText } from '../../content/visible-text.js';
import { asStored, componentsIn, type Fields, textOf } from '../../model/document.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { MediaStep } from '../../steps/media-change.js';
import { opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { visibilityOf } from '../../steps/visibility.js';
import { type DocumentEdit, editDocument } from '../documents/edit-document.js';
import { captionStep, findInCaptions } from './captions.js';
import {
  hiddenVersionsNote,
  leftInLinks,
  MOST_NAMED,
  named,
  onlyPublishedNote,
  scan,
  type Scanned,
} from './find-in-site.js';
import {
  candidatePages,
  mapPlace,
  type Search,
  type SearchArguments,
  searchOf,
  withUnsearchedPages,
} from './search-scope.js';

function replacedFields(
  { ref, document, hits }: Scanned,
  { query, place }: Search,
  replacement: string,
  context: ContentContext,
): Fields {
  const matchesOf = new Map(hits.map(({ text, matches }) => [text.visible, matches]));
  const fields = asStored(
    mapPlace(document.fields, place, context, (text) => {
      const changes = matchesOf.get(visibleText(text))?.map((match) => query.change(match, replacement));
      return changes ? changeVisibleText(text, changes) : text.source;
    }),
  );
  // PHP takes "0" for an empty title.
  if (fields['title'] !== document.fields['title'] && ['', '0'].includes(textOf(fields['title']))) {
    throw new ToolError('VALIDATION', `This would leave ${ref} without a title. Narrow the query.`);
  }
  for (const [name, value] of Object.entries(place === 'text' ? {} : fields)) {
    const faultsOf = (field: unknown): string[] =>
      (name === 'components' ? componentsIn({ components: field }) : [field])
        .flatMap(walkBlocks)
        .flatMap(({ block }) => blockProblems(block, context).map(({ message }) => message));
    const [old, next] = [faultsOf(document.fields[name]), faultsOf(value)];
    if (next.length > old.length)
      throw new ToolError(
        'VALIDATION',
        `This would break ${name} of ${ref}: ${next.find((fault) => !old.includes(fault))}`,
      );
  }
  return fields;
}

/** A changed name often lingers in a tag, which the caller will want to know. */
async function tagsNote(site: AutomadSite, { query, place }: Search): Promise<string | undefined> {
  const pages = place === 'text' ? await site.backend.listPages() : [];
  const tagged = query.guarded(
    () => pages.filter(({ tags }) => tags.some((tag) => query.matches(tag.normalize()).length > 0)),
    pages.length,
  );
  return tagged.length > 0
    ? `Matching tags stay as they are in ${named(tagged.map(({ url }) => url))}.`
    : undefined;
}

export interface ReplacePreview {
  replaced: number;
  left_in_links?: number;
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
  args: SearchArguments & { publish?: boolean },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<DocumentStep | MediaStep, ReplaceReply, ReplacePreview>> {
  const { replace = '' } = args;
  const search = searchOf(args);
  const scanned = await scan(
    site,
    search,
    {
      urls: await withUnsearchedPages(site, args, await candidatePages(site, args, search.place)),
      siteWide: true,
    },
    planning,
  );
  const { left_in_links, note } = leftInLinks(scanned);
  const notes = [
    note,
    await tagsNote(site, search),
    onlyPublishedNote(scanned),
    await hiddenVersionsNote(site),
  ].filter((text) => text !== undefined);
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
      replacedFields(found, search, replace, context),
      publish,
    );
    if (!edit.step) continue;
    edits.push(edit);
    for (const remark of edit.notes ?? []) if (!notes.includes(remark)) notes.push(remark);
    replaced += count;
    const { why } = await visibilityOf(site, ref, edit.step.after, edit.draftReason);
    if (!why) live.push(ref);
    else if (!unseen.get(why)?.push(ref)) unseen.set(why, [ref]);
  }
  const captions: MediaStep[] = [];
  const changed: string[] = edits.map(({ document }) => document.ref);
  for (const hit of await findInCaptions(site, search, scanned)) {
    const step = captionStep(hit, search, replace);
    if (!step) continue;
    const caption = `the caption of ${hit.file.path}`;
    if (publish === false) notes.push(`Files have no drafts, so ${caption} stays.`);
    else if (!site.backend.media.keepsName(step.name))
      notes.push(`Automad would rename the file, so ${caption} stays. Give the file a plain name first.`);
    else {
      captions.push(step);
      changed.push(caption);
      live.push(caption);
      replaced += hit.matches.length;
    }
  }
  const outcome: ReplacePreview = {
    replaced,
    left_in_links,
    in: named(changed) || undefined,
    live_in: (unseen.size > 0 && named(live)) || undefined,
    drafts_in: named(edits.flatMap(({ step }) => (step?.after.draft ? step.ref : []))) || undefined,
    not_published:
      unseen.size > 0
        ? [...unseen].slice(0, MOST_NAMED).map(([why, refs]) => `${named(refs)}: ${why}`)
        : undefined,
    notes: firstFew(notes, MOST_NAMED),
  };
  return {
    summary: `Replace ${JSON.stringify(args.query.slice(0, 60))} with ${JSON.stringify(replace.slice(0, 60))}`,
    target: 'site',
    preview: outcome,
    steps: [...edits.flatMap(({ step }) => step ?? []), ...captions],
    reply: (): ReplaceReply => ({
      ok: true,
      published: changed.length > 0 ? unseen.size === 0 : undefined,
      ...outcome,
    }),
  };
}
