import type { Planning, Step } from '../../../changes/plan.js';
import type { Foresight } from '../../../changes/rehearsal.js';
import type { SiteWideRef } from '../../backend/overlay/overlay.js';
import { mentions } from '../../content/references/automad-rewriting.js';
import { isOpen, isPage, type PageUrl, readable } from '../../model/document.js';
import { isWithin, oldPaths, relocationOf } from '../../model/moves.js';
import { changesPublished } from '../../steps/document-change.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import type { RelocatingStep } from '../../steps/link-steps.js';
import { recordId, type RecordStep } from '../../steps/records.js';
import { errorAt, type SwitchCheckStep } from '../../steps/switch-check-step.js';
import { Arrangement } from './arrange.js';
import { Convergence } from './convergence.js';
import { convergeMedia, convergeSettings, convergeThemes } from './file-steps.js';
import type { StagedSite } from './staged-site.js';

type Staged = StagedSite['steps'][number];

function stagedOf<Kind extends Staged['kind']>(
  { steps }: StagedSite,
  kind: Kind,
): Extract<Staged, { kind: Kind }>[] {
  return steps.filter((step): step is Extract<Staged, { kind: Kind }> => step.kind === kind);
}

/** The step that tries a new theme on one page of each template, of those that work now. */
async function themeCheck(staged: StagedSite, planning: Planning): Promise<SwitchCheckStep | undefined> {
  const checks = stagedOf(staged, 'theme-check');
  if (checks.length === 0) return undefined;
  const { base, overlay } = staged;
  const [{ publishedTheme: from }, { publishedTheme: to }] = [
    await base.backend.facts(),
    await overlay.facts(),
  ];
  if (from === to) return undefined;
  const shown = (await overlay.listPages()).filter(
    ({ live, redirect, theme }) => live && !redirect && !theme,
  );
  const visit: PageUrl[] = [];
  for (const url of base.backend.can.visit
    ? new Map(shown.map((page) => [page.template, page.url])).values()
    : []) {
    const origin = overlay.tree.at(url)?.siteUrl;
    if (!origin || !(await errorAt(base, origin, planning))) visit.push(url);
  }
  // An undo gives the pages that the release writes their former templates, or takes them away.
  const written = [...overlay.tree.touched].flatMap(({ document, isInTree, url }) =>
    document && isInTree ? url : [],
  );
  const settled = [...new Set([...checks.flatMap((check) => check.settled), ...written])];
  return { kind: 'theme-check', from, to, settled, visit };
}

/**
 * A live site publishes by way of a draft. Saving all drafts first leaves only the publishing for the end. A page
 * that an earlier step moves or writes, or whose draft Automad would rewrite in a move, is saved at its turn.
 */
function withDraftsAhead(steps: Step[], caller: string): Step[] {
  const moves = (steps as RelocatingStep[]).flatMap(({ moved }) => moved ?? []);
  const moving = moves.flatMap((move) => oldPaths(relocationOf(move)));
  const arriving = (steps as (RelocatingStep & { url?: PageUrl })[]).flatMap(({ kind, moved, url }) =>
    kind === 'page-restore' ? url! : (moved?.to.url ?? []),
  );
  const written = new Set<string>();
  const drafts: DocumentStep[] = [];
  const rest = (steps as DocumentStep[]).map((step) => {
    if (step.kind !== 'document') return step;
    const { ref, before, after, movesTo, follows, isNew } = step;
    const draft = readable(after.published);
    const isUntouched =
      !written.has(ref) && !(isPage(ref) && [...moving, ...arriving].some((top) => isWithin(ref, top)));
    written.add(ref);
    const isPlain = !movesTo && !follows && !isNew && !before.draft && !after.draft && changesPublished(step);
    if (!draft || !isUntouched || !isPlain || (moving.length > 0 && mentions(draft, moving))) return step;
    drafts.push({ kind: 'document', ref, before, after: { ...before, draft }, draftBy: caller, ahead: true });
    return { ...step, drafted: true };
  });
  return [...drafts, ...rest];
}

/**
 * The steps that take the site from where it is to where a stage leaves it, however the stage got there. What no
 * visitor sees comes first, and nothing goes before the pages have stopped using it.
 */
export async function releaseSteps(staged: StagedSite, planning: Planning): Promise<Foresight> {
  const { overlay } = staged;
  const work = new Convergence(staged.base, staged.site, staged.pages.edited, planning);
  const restores = new Map(
    stagedOf(staged, 'page-restore')
      .reverse()
      .map((step) => [step.trashPath, step]),
  );
  const arrangement = new Arrangement(work, restores);
  const themeSteps = stagedOf(staged, 'theme-folder');
  const written = [...overlay.tree.touched].filter((page) => page.document && page.isInTree);

  await convergeThemes(work, 'add', themeSteps);
  await arrangement.prepare();
  await convergeMedia(work, 'add');

  // A page that is to be private must be so before it moves within reach.
  for (const page of written.filter(({ origin, document }) => origin && isOpen(document!) === false)) {
    const row = await work.rowOf(page);
    if (row?.open && !row.live && work.counterpart(page)?.segment === page.segment) await work.converge(page);
  }
  await arrangement.arrange();
  await convergeMedia(work, 'add');
  await convergeMedia(work, 'change');
  await convergeThemes(work, 'change', themeSteps);
  await convergeSettings(work, stagedOf(staged, 'config'));

  // New pages before those that link to them, and children before the parent that brings them within reach.
  const rank = ({ origin, url }: (typeof written)[number]): number =>
    (origin ? 1000 : 0) - url.split('/').length;
  const inOrder = written.toSorted((a, b) => rank(a) - rank(b));
  const siteWide = (ref: SiteWideRef): SiteWideRef[] => (overlay.siteWide.has(ref) ? [ref] : []);
  // Pages embed the components, and the shared data may switch to a theme that needs their new templates.
  const owners = [...siteWide('components'), ...inOrder, ...siteWide('shared')];
  for (const [index, owner] of owners.entries()) {
    await work.converge(owner);
    planning.progress(index + 1, owners.length, 'Planning the release');
  }

  await arrangement.finish();
  const check = await themeCheck(staged, planning);
  if (check) await work.add(check);
  await convergeMedia(work, 'remove');
  await convergeThemes(work, 'remove', themeSteps);
  for (const step of new Map(stagedOf(staged, 'record').map((one) => [one.name, one])).values()) {
    const before = recordId(staged.base.records, step.name);
    if (before === step.after) continue;
    // The journal gets only what has been added, and a stage's own files go with the stage.
    if (step.after) planning.blobs.add(staged.blobs.get(step.after));
    if (before) planning.blobs.add(staged.base.records.get(step.name)!);
    await work.add({ ...step, before } as RecordStep);
  }
  const foresight = await work.result();
  return staged.savesDraftsFirst
    ? { ...foresight, steps: withDraftsAhead(foresight.steps, planning.caller) }
    : foresight;
}
