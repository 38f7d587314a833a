import { unifiedDiff } from '../../changes/diff.js';
import type { StepKind } from '../../changes/plan.js';
import { fieldsDiff } from '../content/fields-diff.js';
import type { AutomadSite } from './site.js';
import {
  currentFields,
  type PageUrl,
  revisionOf,
  textOf,
  type Versions,
  withSlug,
} from '../model/document.js';
import { childUrl, lastSegment } from '../model/page-urls.js';
import type { Place } from '../backend/backend.js';
import { titleForName } from '../model/slug.js';
import { matchesVersions } from './document-step.js';
import { childNames, orderFor, type Position, putInPosition } from './sibling-order.js';
import type { TrashStep } from './trash-steps.js';

export interface CreateStep {
  kind: 'page-create';
  place: Place;
  versions: Versions;
  /** The page whose files it gets copies of. */
  filesOf?: PageUrl;
  ownDraft: boolean;
}

export interface MoveStep {
  kind: 'page-move';
  url: PageUrl;
  title: string;
  from: Position;
  to: Position;
  /** The page's URL afterwards. */
  movesTo: PageUrl;
}

export interface OrderStep {
  kind: 'page-order';
  parent: PageUrl;
  /** Folder names. */
  before: string[];
  after: string[];
}

export function createdUrl({ place }: CreateStep): PageUrl {
  return childUrl(place.parent, place.name);
}

function renamed(step: CreateStep, name: string): CreateStep {
  return { ...step, place: { ...step.place, name }, versions: withSlug(step.versions, name) };
}

export function createStepKind(site: AutomadSite): StepKind<CreateStep> {
  return {
    async apply(step, { resuming }) {
      const begun = resuming ? await site.store.read(createdUrl(step)) : undefined;
      const url = begun
        ? await site.store.write(createdUrl(step), begun, step.versions)
        : await site.store.createPage(step.place, step.versions, step.filesOf);
      // A live site picks another name when a page has appeared that we had not seen.
      const done = url === createdUrl(step) ? step : renamed(step, lastSegment(url));
      if (done.ownDraft && done.versions.draft) site.ownDrafts.add(url, done.versions.draft, undefined);
      return done;
    },
    async inspect(step) {
      const actual = await site.store.read(createdUrl(step));
      if (!actual) return 'before';
      if (matchesVersions(actual, step.versions)) return 'after';
      // A live site first makes a bare draft, titled as the page or as its folder, or else a copy.
      const titles = [currentFields(step.versions)['title'], titleForName(step.place.name)];
      return step.filesOf || (!actual.published && titles.includes(actual.fields['title']))
        ? 'partial'
        : 'changed';
    },
    abandon: (step) => site.store.trashPage(createdUrl(step)),
    invert: (step): TrashStep => ({
      kind: 'page-trash',
      url: createdUrl(step),
      title: textOf(currentFields(step.versions)['title']),
      revision: revisionOf(step.versions),
      below: [],
      position: { ...step.place, next: null },
    }),
    subject: createdUrl,
    async diff(step) {
      const label = step.versions.draft ? `${createdUrl(step)} (draft)` : createdUrl(step);
      return fieldsDiff(label, undefined, currentFields(step.versions), {
        version: await site.store.version(),
      });
    },
  };
}

export function moveStepKind(site: AutomadSite): StepKind<MoveStep> {
  return {
    async apply(step, { resuming }) {
      const arrived = resuming && !(await site.store.summary(step.url));
      const movesTo = arrived ? step.movesTo : await site.store.movePage(step.url, step.to.parent);
      await putInPosition(site.store, step.to);
      return movesTo === step.movesTo ? step : { ...step, movesTo };
    },
    async inspect(step) {
      const source = await site.store.summary(step.url);
      const target = await site.store.summary(step.movesTo, { recent: true });
      if (source)
        return !target && (await site.store.summary(step.to.parent, { recent: true })) ? 'before' : 'changed';
      if (target?.title !== step.title) return 'changed';
      return (await orderFor(site.store, step.to)) ? 'partial' : 'after';
    },
    invert: (step): MoveStep => ({
      ...step,
      url: step.movesTo,
      from: step.to,
      to: step.from,
      movesTo: step.url,
    }),
    subject: (step) => step.url,
    shiftsOthers: () => true,
    diff: ({ url, movesTo }) =>
      `move ${url} to ${movesTo}, with its children and files; links to them follow\n`,
  };
}

export function orderStepKind(site: AutomadSite): StepKind<OrderStep> {
  const lines = (names: string[]): string => names.map((name) => `${name}\n`).join('');
  return {
    async apply(step) {
      await site.store.orderChildren(step.parent, step.after);
      return step;
    },
    async inspect({ parent, before, after }) {
      const actual =
        (await site.store.summary(parent)) && lines(await childNames(site.store, parent, { recent: true }));
      return actual === lines(after) ? 'after' : actual === lines(before) ? 'before' : 'changed';
    },
    invert: (step): OrderStep => ({ ...step, before: step.after, after: step.before }),
    subject: (step) => `The order under ${step.parent}`,
    diff: ({ parent, before, after }) =>
      unifiedDiff(`${parent} (order of children)`, lines(before), lines(after)).diff,
  };
}
