import { ViewResult } from '../../../actions/declare.js';
import { StageLog } from '../../../changes/stage.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import type { ContentContext } from '../../content/escaping.js';
import { hidesPublished, readable, textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import type { Conflict } from '../stages/conflicts.js';
import { outcomeOf } from '../stages/outcome.js';
import { stageNamed, withExactStage } from '../stages/release.js';
import { StagedSite } from '../stages/staged-site.js';
import { SIDES } from './camera.js';
import { type Review, reviewDocument } from './document.js';
import { Thumbnailer } from './files.js';
import { type FindingChanges, findingChanges } from './findings.js';
import { formattedContent } from './formatted.js';
import { limitsOf } from './limits.js';
import { effectsInWords, overviewOf } from './overview.js';
import { passagesOf } from './passages.js';
import { openViews, type Pictures, type Sites, takePictures, type Views, worthPictures } from './pictures.js';
import { storeReview } from './review-file.js';
import type { Section } from './sections.js';
import { type Subject, subjectsOf } from './subjects.js';
import { addedOnly, wordChanges } from './words.js';

const MOST_SECTIONS = 60;
const MOST_TOLD = 8;

export interface ReviewReply {
  stage: string;
  /** One HTML file that needs nothing else. */
  path: string;
  summary: string;
  /** The number of pages that have pictures. */
  pictured: number;
  conflicts?: string[];
  findings_added?: string[];
  findings_removed?: number;
  /** What the review leaves out, and why. */
  notes?: string[];
}

async function sectionOf(
  subject: Subject,
  pictures: Pictures | undefined,
  context: ContentContext,
  thumbnailer: Thumbnailer,
): Promise<Section> {
  const [before, after] = SIDES.map(
    (side) => subject[side]?.fields && passagesOf(subject[side].fields, context),
  );
  const changes = after && (before ?? (pictures && !subject.before)) ? wordChanges(before ?? [], after) : [];
  if (subject.inOthersDraft) return { subject, words: addedOnly(changes, before ?? []) };
  const isHidden = after && subject.before && !before;
  const note = isHidden
    ? 'A draft hides the words that are public now, so they are not compared.'
    : undefined;
  if (pictures ?? !(after && subject.after?.page)) return { subject, words: changes, pictures, note };
  const [old, next] = await Promise.all(
    SIDES.map(
      async (side) =>
        ({ before, after })[side] &&
        formattedContent(side, { before, after }, thumbnailer.onPage(side, subject[side]?.page)),
    ),
  );
  return { subject, words: changes, content: { before: old, after: next }, note };
}

/** The site's name as visitors know it. */
async function sitenameOf({ overlay }: StagedSite): Promise<string> {
  const shared = (await overlay.read('shared'))!;
  const rendered = hidesPublished(shared) && (await overlay.renderedVersions('shared', { sitename: '-' }));
  return textOf((rendered ? rendered.published : readable(shared.published))?.['sitename']);
}

function isShown({ reason }: Subject, pictures: Pictures | undefined): boolean {
  const looksOther = [pictures?.shots?.desktop, pictures?.shots?.mobile].some(
    (pair) => pair && pair.differs !== 'not',
  );
  return reason === 'side-effect'
    ? looksOther
    : reason === 'sample' || reason === 'gone'
      ? Boolean(pictures)
      : true;
}

async function reviewOf(
  sites: Sites,
  conflicts: Conflict[],
  call: Call,
): Promise<Omit<Review, 'stage'> & { findings: FindingChanges }> {
  const staged = sites.after;
  const outcome = await outcomeOf(staged);
  const subjects = await subjectsOf(staged, outcome);
  const wanted = worthPictures(subjects);
  const thumbnailer = new Thumbnailer(sites);
  const taken = new Map<Subject, Pictures>();
  let [views, whyNot]: [Views?, string?] = [];
  try {
    views = await openViews(sites, call);
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== 'UNSUPPORTED') throw error;
    whyNot = error.message;
  }

  const reading = (async () => {
    const findings = await findingChanges(sites, views, { outcome, subjects }, call);
    const groups = await overviewOf({ staged, outcome, subjects, conflicts, findings });
    return {
      findings,
      groups,
      files: await thumbnailer.files(outcome.files),
      sitename: await sitenameOf(staged),
    };
  })();
  const drawing =
    views && wanted.length > 0
      ? takePictures({ sites, views, subjects: wanted, taken }, reading, call)
      : whyNot;
  // Neither may outlive the views, even if the other fails.
  await Promise.allSettled([reading, drawing]);
  for (const view of Object.values(views ?? {})) view.close();
  const [{ findings, groups, files, sitename }, noPictures] = await Promise.all([reading, drawing]);

  const context = { version: await staged.overlay.version() };
  const worthShowing = subjects.filter((subject) => isShown(subject, taken.get(subject)));
  let room = MOST_SECTIONS - taken.size;
  const kept = worthShowing.filter((subject) => taken.has(subject) || room-- > 0);
  const sections: Section[] = [];
  for (const subject of kept)
    sections.push(await sectionOf(subject, taken.get(subject), context, thumbnailer));

  const hidesComponents = hidesPublished((await staged.overlay.read('components'))!);
  const unshown = worthShowing.length - kept.length;
  return {
    sitename,
    time: new Date(),
    effects: effectsInWords(groups, files.total),
    groups,
    files,
    sections,
    limits: limitsOf({
      subjects,
      sections,
      unshown,
      noPictures,
      rendered: findings.rendered,
      hidesComponents,
    }),
    findings,
  };
}

export function reviewStage(
  name: string | undefined,
  site: AutomadSite,
  call: Call,
): Promise<ViewResult<ReviewReply>> {
  const stage = stageNamed(site, name);
  return withExactStage(site, stage, async (after, conflicts) => {
    // Both sides are drawn in the same way and from the same reads, so that only the stage sets them apart.
    const before = await StagedSite.open(after.base, new StageLog(stage, ''), after.blobs, { age: 'asked' });
    const review = await reviewOf({ before, after }, conflicts, call).finally(() => before.close());
    call.signal.throwIfAborted();
    const html = reviewDocument({ ...review, stage: stage.name });
    const { path, view } = storeReview(site.settings.stateFolder, stage.name, html);
    const { added, removed } = review.findings;
    const told = added.map(
      ({ rule, url, file, document, message }) =>
        `${rule} in ${[url ?? document, file].filter(Boolean).join(' ')}: ${message}`,
    );
    const reply: ReviewReply = {
      stage: stage.name,
      path,
      summary: review.effects.join(', ') || 'Nothing changes',
      pictured: review.sections.filter(({ pictures }) => pictures?.shots).length,
      conflicts: firstFew(
        conflicts.map(({ place }) => place),
        MOST_TOLD,
      ),
      findings_added: firstFew(told, MOST_TOLD),
      findings_removed: removed.length || undefined,
      notes: firstFew(review.limits),
    };
    return new ViewResult(reply, view);
  });
}
