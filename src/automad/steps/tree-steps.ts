import { type CreateOptions, type Place, RECENT } from '../backend/documents.js';
import { fieldsDiff } from '../content/fields-diff.js';
import {
  currentFields,
  matchesVersions,
  type PageUrl,
  revisionOf,
  textOf,
  type Versions,
  withSlug,
} from '../model/document.js';
import { refAfter } from '../model/moves.js';
import { childUrl, lastSegment, parentUrl } from '../model/page-urls.js';
import { titleForName } from '../model/slug.js';
import { becomesHidden, becomesPublic, openBelow } from './exposure.js';
import { linksAfterMove, movedOn, type RelocatingStep } from './link-steps.js';
import { placeText } from './media-change.js';
import { moveConsequences, withLinks } from './move-consequences.js';
import { moveOf, movePage } from './relocate.js';
import { childNames, orderFor, type Position, putInPosition } from './sibling-order.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import type { TrashStep } from './trash-change.js';

export interface CreateStep extends CreateOptions {
  kind: 'page-create';
  place: Place;
  versions: Versions;
  /** The caller whose work alone its draft holds. */
  draftBy?: string;
  /** True when a later step of its change publishes the draft, and shows the content in its own diff. */
  ahead?: boolean;
}

export interface MoveStep extends RelocatingStep {
  kind: 'page-move';
  url: PageUrl;
  title: string;
  /** Automad's time stamp, by which the page is told from a later one of its name. */
  created?: string;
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

export function createStepKind(site: AutomadSite): SiteStepKind<CreateStep> {
  return {
    async apply(step, { resuming }) {
      const begun = resuming ? await site.backend.read(createdUrl(step)) : undefined;
      const url = begun
        ? await site.backend.write(createdUrl(step), begun, step.versions)
        : await site.backend.createPage(step.place, step.versions, step);
      // A live site picks another name when a page has appeared that we had not seen.
      const done = url === createdUrl(step) ? step : renamed(step, lastSegment(url));
      if (done.draftBy && done.versions.draft && !done.ahead)
        site.ownDrafts.add(url, done.versions.draft, { by: done.draftBy });
      return done;
    },
    async inspect(step) {
      const actual = await site.backend.read(createdUrl(step));
      if (!actual) return 'before';
      if (matchesVersions(actual, step.versions)) return 'after';
      // A live site first makes a bare draft, titled as the page or as its folder, or else a copy.
      const titles = [currentFields(step.versions)['title'], titleForName(step.place.name)];
      return step.filesOf || (!actual.published && titles.includes(actual.fields['title']))
        ? 'partial'
        : 'changed';
    },
    beginMany: (steps) => site.backend.many?.begin(steps.map(({ place }) => place)),
    abandon: (step) => site.backend.trashPage(createdUrl(step)),
    invert: (step): TrashStep => ({
      kind: 'page-trash',
      url: createdUrl(step),
      title: textOf(currentFields(step.versions)['title']),
      revision: revisionOf(step.versions),
      below: [],
      position: { ...step.place, next: null },
    }),
    async rehearse(step, scene) {
      await scene.show(step);
      return { step };
    },
    subject: createdUrl,
    async diff(step) {
      if (step.ahead) return [];
      const label = step.versions.draft ? `${createdUrl(step)} (draft)` : createdUrl(step);
      const files = step.filesOf
        ? await site.backend.media.names(await site.backend.summary(step.filesOf, RECENT))
        : [];
      return [
        ...fieldsDiff(label, undefined, currentFields(step.versions), {
          version: await site.backend.version(),
        }),
        ...files.map((name) => ({ event: `add ${placeText({ url: createdUrl(step), name })}` })),
      ];
    },
  };
}

export function moveStepKind(site: AutomadSite): SiteStepKind<MoveStep> {
  return {
    async apply(step, run) {
      const arrived = run.resuming && !(await site.backend.summary(step.url));
      const movesTo = arrived ? step.movesTo : await movePage(site, step.url, step.to, step, run);
      await putInPosition(site.backend, step.to);
      return movesTo === step.movesTo ? step : { ...step, movesTo };
    },
    async inspect(step) {
      const now = { since: performance.now() };
      const [source, target] = [
        await site.backend.summary(step.url, now),
        await site.backend.summary(step.movesTo, now),
      ];
      if (source) {
        const created = step.created && (await site.backend.read(step.url))?.fields[':created'];
        const isOther = Boolean(created) && created !== step.created;
        return !isOther && !target && (await site.backend.summary(step.to.parent, RECENT))
          ? 'before'
          : 'changed';
      }
      if (target?.title !== step.title) return 'changed';
      return (await orderFor(site.backend, step.to)) ? 'partial' : 'after';
    },
    invert: (step): MoveStep => ({
      ...step,
      url: step.movesTo,
      from: step.to,
      to: step.from,
      movesTo: step.url,
    }),
    subject: (step) => step.url,
    async rehearse(planned, scene) {
      const { page, parent, move } = await moveOf(site, planned.url, planned.to);
      const step = { ...planned, movesTo: move.to.url };
      const consequences = moveConsequences(site, move);
      if (page.open && !page.live && parent.live && (await site.backend.read(page.url))?.published)
        consequences.push(
          becomesPublic([page.url, ...(await openBelow(site, page.url))].map((url) => refAfter(url, move))),
        );
      if (page.live && !parent.live)
        consequences.push(becomesHidden([page.url, ...(await openBelow(site, page.url))], parent.url));
      const links = await linksAfterMove(site, scene, move, step);
      await scene.show(step);
      scene.announce(await movedOn(site, move));
      return withLinks({ step, consequences }, links);
    },
    diff: ({ url, movesTo }) => [{ event: `move ${url} to ${movesTo}, with its children and files` }],
  };
}

export function orderStepKind(site: AutomadSite): SiteStepKind<OrderStep> {
  const lines = (names: string[]): string => names.map((name) => `${name}\n`).join('');
  return {
    async apply(step) {
      await site.backend.orderChildren(step.parent, step.after);
      return step;
    },
    async inspect({ parent, before, after }) {
      const actual =
        (await site.backend.summary(parent)) && lines(await childNames(site.backend, parent, RECENT));
      return actual === lines(after) ? 'after' : actual === lines(before) ? 'before' : 'changed';
    },
    invert: (step): OrderStep => ({ ...step, before: step.after, after: step.before }),
    subject: (step) => `The order under ${step.parent}`,
    async rehearse(step, scene) {
      await scene.show(step);
      return { step, consequences: [{ asks: `The order of the pages under ${step.parent} changes.` }] };
    },
    afterMove(step, { move }) {
      const isSibling = [move.from, move.to].every(({ url }) => parentUrl(url) === step.parent);
      const renamed = (name: string): string =>
        isSibling && name === lastSegment(move.from.path) ? lastSegment(move.to.path) : name;
      return {
        ...step,
        parent: refAfter(step.parent, move),
        before: step.before.map(renamed),
        after: step.after.map(renamed),
      };
    },
    diff: ({ parent, before, after }) => [
      { path: `${parent} (order of children)`, before: lines(before), after: lines(after) },
    ],
  };
}
