import { SettledError } from '../../common/errors.js';
import { RECENT } from '../backend/documents.js';
import type { Revealing, Revision } from '../backend/history.js';
import {
  asStored,
  type Fields,
  isOn,
  mapVersions,
  matchesVersions,
  type PageUrl,
  readable,
  sameContent,
  textOf,
} from '../model/document.js';
import type { DocumentStep } from './document-rehearsal.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';

/** Marks the version that a revision is to replace once it has been read. It never reaches the site. */
export const AWAITS_REVISION = 'awaitsRevision';

/** Automad's time stamps, and the tie of a translation to its source. */
const NO_CONTENT = /^:|^urlTranslationOf$/;

/** A step that learns its content as it runs, and is an ordinary one from then on. */
export interface RevisionStep extends DocumentStep {
  restores?: Pick<Revision, 'id' | 'time'>;
  revealed?: Revealing;
  /** What the caller should know about the content that was found. */
  restoreNotes?: string[];
}

/** A page with the content of a revision. It stays where it is, as private as it is, and on a template that exists. */
export async function restoredFields(
  { backend }: AutomadSite,
  current: Fields,
  revision: Fields,
): Promise<{ fields: Fields; notes: string[] }> {
  const facts = await backend.facts(RECENT);
  const template = textOf(revision['template']);
  const theme = facts.themes.find(({ key }) => key === (textOf(revision['theme']) || facts.theme));
  const hasTemplate = theme?.templates.includes(template) ?? !revision['theme'];
  const notes: string[] = [];
  const kept = ['slug', 'private', ...Object.keys(current).filter((name) => NO_CONTENT.test(name))];
  if (!revision['title']) {
    kept.push('title');
    notes.push("The title stays: before beta.70, a live site does not give out a revision's title.");
  }
  if (!hasTemplate && template !== current['template'])
    notes.push(`The template stays, because "${template}" is no longer there.`);
  if (!hasTemplate) kept.push('template', 'theme');
  if (isOn(revision['private']) !== isOn(current['private']))
    notes.push(
      `The page was ${isOn(revision['private']) ? 'private' : 'public'} then. To make it so again, use update.`,
    );
  if (revision['slug'] && current['slug'] && revision['slug'] !== current['slug'])
    notes.push(`The URL stays. The slug was "${textOf(revision['slug'])}" then, which update can set.`);
  const content = Object.entries(revision).filter(([name]) => !name.startsWith(':'));
  return {
    fields: asStored(Object.fromEntries([...content, ...kept.map((name) => [name, current[name]])])),
    notes,
  };
}

export function restoringRevisions(
  site: AutomadSite,
  kind: SiteStepKind<DocumentStep>,
): SiteStepKind<RevisionStep> {
  const isUntouched = async ({ ref, before }: RevisionStep): Promise<boolean> =>
    matchesVersions(await site.backend.read(ref), before);

  async function withContent(
    step: RevisionStep,
    remember: (step: RevisionStep) => void,
  ): Promise<RevisionStep> {
    const { restores, revealed, ...plain } = step;
    const revisions = site.backend.hiddenRevisions!;
    const note = (next: Revealing): void => remember({ ...step, revealed: next });
    if (revealed) await revisions.tidy(revealed, note);
    if (revealed && !(await isUntouched(step)))
      throw new SettledError(
        'CONFLICT',
        `Someone else has changed ${step.ref} meanwhile, so nothing was restored.`,
      );
    const revision = await revisions.read(step.ref as PageUrl, restores!.id, note);
    const awaiting = step.after.draft ?? readable(step.after.published)!;
    const { fields, notes } = await restoredFields(site, awaiting, revision);
    const { draft, published } = mapVersions(step.after, (version) =>
      version === awaiting ? fields : version,
    )!;
    const after = { draft: sameContent(draft, readable(published)) ? undefined : draft, published };
    const known = { ...plain, after, restoreNotes: notes };
    remember(known);
    return known;
  }

  return {
    ...kind,
    async apply(step, run) {
      if (!step.restores) return kind.apply(step, run);
      return kind.apply(await withContent(step, run.remember), { ...run, resuming: false });
    },
    async inspect(step) {
      if (!step.restores) return kind.inspect(step);
      const isAsPlanned = await isUntouched(step);
      return step.revealed ? 'partial' : isAsPlanned ? 'before' : 'changed';
    },
    async abandon(step) {
      if (step.revealed) await site.backend.hiddenRevisions!.tidy(step.revealed, () => {});
      else await kind.abandon?.(step);
    },
    async rehearse(step, scene) {
      const rehearsed = await kind.rehearse(step, scene);
      const asks = `All content of ${step.ref} is replaced unseen: a live site shows a revision only by restoring it. With publish: false, you can look at it first.`;
      return step.restores
        ? { ...rehearsed, consequences: [...(rehearsed.consequences ?? []), { asks }] }
        : rehearsed;
    },
    diff: (step, blobs) =>
      step.restores
        ? [
            ...(step.movesTo ? [{ event: `rename ${step.ref} to ${step.movesTo}` }] : []),
            { event: `restore ${step.ref} as it was saved at ${step.restores.time}` },
          ]
        : kind.diff(step, blobs),
  };
}
