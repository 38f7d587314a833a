import type { BatchPlan, Planning, StepResult } from '../../../changes/plan.js';
import { describeError, type ErrorBody, ToolError } from '../../../common/errors.js';
import type { PageUrl } from '../../model/document.js';
import { depthOf, isBelow } from '../../model/page-urls.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { openPage } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import type { Visibility } from '../../steps/visibility.js';
import { editReply } from '../documents/edit-document.js';
import { sideEffectsOf } from '../documents/side-effects.js';
import { type PageUpdate, pageUpdate, type UpdateArguments } from './update-page.js';

interface UpdatedItem extends Visibility {
  url: string;
  ok: true;
  resultingUrl: PageUrl;
  notes?: string[];
}

/** An item that was cancelled has no `code`. */
interface FailedItem extends Partial<ErrorBody> {
  url: string;
  ok: false;
  message: string;
}

type ItemReply = UpdatedItem | FailedItem;

export interface BatchReply {
  ok: boolean;
  results: ItemReply[];
}

export interface BatchPreview {
  refused?: FailedItem[];
}

type Item = { url: string } & ({ update: PageUpdate } | { error: unknown });

async function planItems(site: AutomadSite, items: UpdateArguments[], planning: Planning): Promise<Item[]> {
  // All reads come first, while a live site's cache is warm.
  const [reads] = await Promise.all([
    Promise.allSettled(
      items.map((item) => openPage(site, item.url, item.expected_revision ?? item.revision)),
    ),
    // The reply says which pages visitors reach, so that is looked up anew.
    site.backend.summary('/'),
  ]);
  const seen = new Set<string>();
  const claimed = new Set<string>();
  const planned: Item[] = [];
  for (const [index, item] of items.entries()) {
    planning.signal.throwIfAborted();
    const read = reads[index];
    try {
      if (read?.status !== 'fulfilled') throw read?.reason;
      if (seen.has(read.value.ref))
        throw new ToolError(
          'VALIDATION',
          `${read.value.ref} is in the batch twice. Put its changes in one item.`,
        );
      seen.add(read.value.ref);
      const { edit, notes } = await pageUpdate(site, read.value, item, claimed);
      const update = {
        edit,
        notes: [...notes, ...(edit.notes ?? []), ...(await sideEffectsOf(site, edit.step))],
      };
      planned.push({ url: read.value.ref, update });
    } catch (error) {
      if (['AUTH', 'UNSUPPORTED'].includes(describeError(error).code)) throw error;
      planned.push({ url: item.url, error });
    }
  }
  return planned;
}

/**
 * Renames go last, so that one that fails takes few steps with it. Parents come before their children, because a
 * parent's step already has its own new URL in its links to them.
 */
function orderedSteps(updates: PageUpdate[]): DocumentStep[] {
  const steps = updates.flatMap(({ edit }) => edit.step ?? []);
  const renames = steps.filter(({ movesTo }) => movesTo).sort((a, b) => depthOf(a.ref) - depthOf(b.ref));
  return [...steps.filter(({ movesTo }) => !movesTo), ...renames];
}

function finalUrl(url: PageUrl, done: DocumentStep[]): PageUrl {
  const follow = (at: PageUrl, { ref, movesTo }: DocumentStep): PageUrl =>
    movesTo && (at === ref || isBelow(at, ref)) ? ((movesTo + at.slice(ref.length)) as PageUrl) : at;
  return done.reduce(follow, url);
}

function pageCount({ length }: unknown[]): string {
  return length === 1 ? '1 page' : `${length} pages`;
}

export async function planBatchUpdate(
  site: AutomadSite,
  given: UpdateArguments[],
  planning: Planning,
): Promise<BatchPlan<DocumentStep, BatchReply, BatchPreview>> {
  const items = await planItems(site, given, planning);
  const updates = items.flatMap((item) => ('update' in item ? item.update : []));
  const steps = orderedSteps(updates);
  const failure = (url: string, error: unknown): FailedItem => ({ url, ok: false, ...describeError(error) });
  const refused = items.flatMap((item) => ('error' in item ? failure(item.url, item.error) : []));

  async function itemReply(item: Item, results: StepResult<DocumentStep>[]): Promise<ItemReply> {
    if ('error' in item) return failure(item.url, item.error);
    const { edit, notes } = item.update;
    const result = results[steps.findIndex((step) => step.ref === item.url)];
    if (result instanceof Error) return failure(item.url, result);
    if (edit.step && !result) return { url: item.url, ok: false, message: 'Cancelled before its turn.' };
    const done = results.filter(
      (other): other is DocumentStep => other !== undefined && !(other instanceof Error),
    );
    const resultingUrl = finalUrl(edit.document.ref as PageUrl, done);
    const { published, why } = await editReply(
      site,
      { ...edit, document: { ...edit.document, ref: resultingUrl } },
      result && { ...result, movesTo: resultingUrl },
    );
    return {
      url: item.url,
      ok: true,
      resultingUrl,
      published,
      why,
      notes: notes.length > 0 ? notes : undefined,
    };
  }

  return {
    summary: `Update ${pageCount(steps)}`,
    target: pageCount(given),
    preview: { refused: refused.length > 0 ? refused : undefined },
    steps,
    async replyPerStep(results) {
      const replies = await Promise.all(items.map((item) => itemReply(item, results)));
      return { ok: replies.every((reply) => reply.ok), results: replies };
    },
  };
}
