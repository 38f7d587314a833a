import type { StepRun } from '../../changes/plan.js';
import { SettledError } from '../../common/errors.js';
import { RECENT } from '../backend/documents.js';
import { type PageUrl, readable, revisionOf, textOf } from '../model/document.js';
import type { PageSummary } from '../model/page-summary.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { isInTrash } from './deletions.js';
import { movePage, publishRenamed } from './relocate.js';
import { rehearseRestore } from './restore-rehearsal.js';
import { childNames, orderFor } from './sibling-order.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import {
  descendants,
  hasRevision,
  isSubtreeOf,
  type RestoreStep,
  subtreeDiff,
  type TrashStep,
} from './trash-change.js';
import { readBack } from './verification.js';
import { freeFolder } from './way-back.js';

export function restoreStepKind(site: AutomadSite): SiteStepKind<RestoreStep> {
  /** Where a live site has put the page on its way: under its name in the trash, at the top or under its parent. */
  async function findStray({ trashPath, title, position }: RestoreStep): Promise<PageSummary | undefined> {
    const name = new RegExp(`^${lastSegment(trashPath)}(-\\d+)*$`);
    return (await site.backend.listPages()).findLast(
      (page) =>
        ['/', position.parent].includes(parentUrl(page.url)) &&
        page.title === title &&
        name.test(lastSegment(page.path)),
    );
  }

  async function moveUnder(url: PageUrl, step: RestoreStep, run: StepRun<RestoreStep>): Promise<PageUrl> {
    const { parent } = step.position;
    const folder = lastSegment((await site.backend.summary(url, RECENT))?.path ?? url);
    return movePage(site, url, { parent, name: await freeFolder(site.backend, parent, folder) }, step, run);
  }

  /** A live site renames a page only by publishing it. Where a draft is in the way, it keeps the name that it got. */
  async function rename(url: PageUrl, step: RestoreStep, run: StepRun<RestoreStep>): Promise<PageUrl> {
    const { name } = step.position;
    const page = await site.backend.read(url);
    const published = page && !page.draft && readable(page.published);
    if (!published) return url;
    const to = { published: { ...published, slug: name } };
    return publishRenamed(site, { ref: url, from: page, to, name }, step, run);
  }

  /** Only out of the trash does a live site show a page's content and its children. */
  async function takeOut(step: RestoreStep, run: StepRun<RestoreStep>): Promise<PageUrl> {
    const { backend } = site;
    const top = await backend.restorePage(step.trashPath, step.position);
    const expected = Object.keys(step.expects ?? { '': '' }).map((path) => (top + path) as PageUrl);
    const [pages, below] = await Promise.all([backend.readPages(expected), descendants(backend, top)]);
    if (isSubtreeOf(step, { top, below, pages })) return top;
    await backend.trashPage(top);
    run.remember({ ...step, mistaken: true });
    throw new SettledError(
      'CONFLICT',
      `The trash holds another page as ${step.trashPath} now, so it stays there. Restore it by its path in trash_list.`,
    );
  }

  return {
    async apply(step, run) {
      const { backend } = site;
      const stray =
        run.resuming && !(await isInTrash(site, step))
          ? ((await backend.summary(step.url)) ?? (await findStray(step)))
          : undefined;
      let url = stray?.url ?? (await takeOut(step, run));
      const bare = step.liftedDraft && (await backend.read(url));
      if (bare && !bare.draft) await backend.write(url, bare, { ...bare, draft: step.liftedDraft });
      if (parentUrl(url) !== step.position.parent) url = await moveUnder(url, step, run);
      if (url !== step.url) url = await rename(url, step, run);
      const position = url === step.url ? step.position : { ...step.position, name: lastSegment(url) };
      // An undo of this step knows the page by what it holds now.
      const [page, wanted] = await readBack(Promise.all([backend.read(url), orderFor(backend, position)]));
      // Automad leaves a restored page out of the order file, so it would drift as soon as a sibling came or was renamed.
      const order =
        wanted ??
        (backend.can.restoreInPlace ? undefined : await childNames(backend, position.parent, RECENT));
      if (order) await backend.orderChildren(position.parent, order);
      const below = await readBack(descendants(backend, url));
      const modified = textOf(page?.fields[':lastModified']) || undefined;
      return { ...step, url, position, below, modified, revision: page && revisionOf(page) };
    },
    async inspect(step) {
      const occupant = await site.backend.summary(step.url);
      if (await isInTrash(site, step)) {
        return !occupant && (await site.backend.summary(step.position.parent, RECENT)) ? 'before' : 'changed';
      }
      if (step.liftedDraft && occupant?.state === 'published') return 'partial';
      const page = occupant?.title === step.title ? await site.backend.read(step.url) : undefined;
      if (page && (hasRevision(page, step) || revisionOf(page) === step.revisionAfter))
        return (await orderFor(site.backend, step.position)) ? 'partial' : 'after';
      return !occupant && (await findStray(step)) ? 'partial' : 'changed';
    },
    invert: ({ url, title, position, below, modified, lineage, moved, ...step }): TrashStep => ({
      kind: 'page-trash',
      url,
      title,
      position,
      below,
      modified,
      lineage,
      revision: step.revisionAfter ?? step.revision,
      linkedAs: moved?.from,
    }),
    subject: (step) => step.url,
    rehearse: (step, scene) => rehearseRestore(site, step, scene),
    diff: (step) => subtreeDiff('restore from the trash', '+', step),
  };
}
