import type { AtomicPlan } from '../../../changes/plan.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import type { ThemeSummary } from '../../backend/documents.js';
import {
  type Fields,
  hidesPublished,
  mapVersions,
  type PageUrl,
  readable,
  sameContent,
  textOf,
  versionsOf,
} from '../../model/document.js';
import type { DocumentStep } from '../../steps/document-rehearsal.js';
import { type OpenDocument, openDocument, opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { errorAt, type SwitchCheckStep } from '../../steps/switch-check-step.js';
import { breaksWith, lookOf, looksOf, type PageLook } from '../../steps/theme-switch.js';
import { type Finding, validateTheme } from '../../templates/analysis/index.js';
import { listOf } from '../../templates/analysis/manifest-checks.js';
import { findThemes, matchThemeKey, noSuchTheme } from '../../templates/theme-finder.js';

const PAGES_NAMED = 50;
const CRASHES: Finding['code'][] = ['INCLUDE_CYCLE', 'ENDLESS_RECURSION'];

export interface ActivateArguments {
  theme: string;
  template?: string;
  unpin?: boolean;
}

export interface ActivatePreview {
  /** Pages by the template that they lose. */
  switched_from?: Record<string, string[]>;
  /** These two name pages by theme. */
  unpinned_from?: Record<string, string[]>;
  pinned?: Record<string, string[]>;
  note?: string;
  /** Why no page is requested with the new theme. */
  not_tried?: string;
}

export interface ActivateReply extends ActivatePreview {
  ok: true;
  activated: true;
  theme: string;
  previous: string;
}

/** What a version of a page is rendered with after the switch. */
type Switch = (look: PageLook) => PageLook;

function localKeys(site: AutomadSite): string[] {
  return site.settings.themesPath ? findThemes(site.themes.root).map(({ key }) => key) : [];
}

async function themeOnSite(site: AutomadSite, given: string): Promise<ThemeSummary> {
  const { themes } = await site.backend.facts();
  const keys = themes.map(({ key }) => key);
  const match = matchThemeKey(keys, given);
  const theme = themes.find(({ key }) => key === match);
  if (theme) return theme;
  if (!matchThemeKey(localKeys(site), given)) throw noSuchTheme(keys, given);
  throw new ToolError(
    'NOT_FOUND',
    `${given} is in the themes folder, but the site does not have it. Copy it to the site's packages folder.`,
  );
}

function chooseFallback({ key, templates }: ThemeSummary, given: string | undefined): string | undefined {
  const name = given?.replace(`${key}/`, '').replace(/\.php$/, '');
  if (name === undefined || templates.includes(name)) return name;
  throw new ToolError(
    'VALIDATION',
    `${key} has no template "${name}".${didYouMean(name, templates)} It has: ${templates.join(', ')}.`,
  );
}

/** Such as {post: ["/blog/first"]}, with a bounded number of pages in all. */
function pagesBy(looks: PageLook[], name: (look: PageLook) => string): Record<string, string[]> | undefined {
  const groups = new Map<string, Set<string>>();
  for (const look of looks)
    groups.set(name(look), (groups.get(name(look)) ?? new Set<string>()).add(look.url));
  const room = Math.ceil(PAGES_NAMED / groups.size);
  const named = [...groups].map(([group, urls]) => [group, firstFew([...urls], room)]);
  return groups.size > 0 ? Object.fromEntries(named) : undefined;
}

/** Refuses a theme with a mistake that is known to answer 500, unless it is in a template that no page uses. */
async function refuseFatalMistakes(site: AutomadSite, theme: ThemeSummary, used: Set<string>): Promise<void> {
  const { key, templates } = theme;
  if (!localKeys(site).includes(key) || !site.themes.permits(key, 'read')) return;
  const unused = templates.filter((name) => !used.has(name)).map((name) => `${name}.php`);
  const fatal = (await validateTheme(site.themes, key)).findings.find(
    ({ severity, code, message, path = '' }) =>
      severity === 'error' &&
      (CRASHES.includes(code) || /answers? 500/.test(message)) &&
      !unused.includes(path),
  );
  if (!fatal) return;
  throw new ToolError(
    'VALIDATION',
    `${key} was not activated. ${fatal.path}:${fatal.line}: ${fatal.message} ${fatal.fix} Run validate for all findings.`,
  );
}

/** Changes the draft and the published version each for itself, so that no draft is published. */
function stepFor(document: OpenDocument, change: (fields: Fields) => Fields): DocumentStep[] {
  const { ref, draft, published, draftBy } = document;
  const { draft: nextDraft, published: next } = mapVersions(document, change) ?? document;
  if (sameContent(draft, nextDraft) && sameContent(readable(published), readable(next))) return [];
  const after = { draft: sameContent(nextDraft, readable(next)) ? undefined : nextDraft, published: next };
  return [{ kind: 'document', ref, before: versionsOf(document), after, draftBy }];
}

function behindDraft(refs: string[]): ToolError {
  return new ToolError(
    'CONFLICT',
    `Someone else's draft is waiting for ${listOf(refs)}, and a live site cannot change the published version behind it. Publish or discard the draft first.`,
  );
}

interface Trial {
  visit: PageUrl[];
  notTried?: string;
}

function untried(why: string): Trial {
  return { visit: [], notTried: `The theme is not tried, so a page may answer 500 with it. ${why}` };
}

/** One page for each template, of those that visitors get without an error now. */
async function trialFor(site: AutomadSite, looks: PageLook[], call: Call): Promise<Trial> {
  if (!site.backend.can.visit) return untried('Trying it needs PHP on the PATH and Automad in the folder.');
  const listing = await site.backend.listPages();
  const shown = new Set(listing.filter((page) => page.live && !page.redirect).map(({ url }) => url));
  const samples = new Map(
    looks.filter(({ url }) => shown.has(url)).map(({ template, url }) => [template, url]),
  );
  const working: PageUrl[] = [];
  try {
    for (const url of new Set(samples.values())) if (!(await errorAt(site, url, call))) working.push(url);
  } catch (error) {
    if (error instanceof ToolError && error.code === 'UNSUPPORTED') return untried(error.message);
    throw error;
  }
  return working.length > 0 ? { visit: working } : untried('No public page that will use it works now.');
}

function switchTo({ key, templates }: ThemeSummary, fallback: string | undefined, unpin: boolean): Switch {
  return (look) => {
    const released = unpin ? { ...look, pinnedTo: undefined } : look;
    return fallback && breaksWith(released, key, templates) ? { ...released, template: fallback } : released;
  };
}

function pageStep(page: OpenDocument<PageUrl>, switched: Switch): DocumentStep[] {
  return stepFor(page, (fields) => {
    const { template, pinnedTo } = switched(lookOf(page.ref, fields));
    return { ...fields, template, theme: pinnedTo };
  });
}

export async function planActivate(
  site: AutomadSite,
  args: ActivateArguments,
  call: Call,
): Promise<AtomicPlan<DocumentStep | SwitchCheckStep, ActivateReply, ActivatePreview>> {
  // Reading the shared data first clears a live site's cache, which may not know a new theme yet.
  const shared = await openDocument(site, 'shared');
  const theme = await themeOnSite(site, args.theme);
  const { key, templates } = theme;
  const switched = switchTo(theme, chooseFallback(theme, args.template), args.unpin ?? false);
  // Only its own data tells whether a page of a live site is pinned to the site's theme.
  const pages = (await site.backend.readPages(undefined, call)).map((page) => ({
    ...opened(site, page.url, page),
    url: page.url,
  }));
  const looks = await looksOf(site.backend, pages);
  const after = looks.map(switched);
  const elsewhere = after.filter(({ pinnedTo = key }) => pinnedTo !== key);
  const pinned = pagesBy(elsewhere, (look) => look.pinnedTo ?? '');

  const broken = after.filter((look) => breaksWith(look, key, templates));
  if (broken.length > 0) {
    const urls = listOf([...new Set(broken.map(({ url }) => url))]);
    throw new ToolError(
      'CONFLICT',
      `${key} lacks the template of ${urls}, which would answer 500. Add it, or pass template to switch these pages to one of: ${templates.join(', ')}.`,
      { missing: pagesBy(broken, (look) => look.template), pinned },
    );
  }
  const retemplated = looks.filter((look) => switched(look).template !== look.template);
  const released = looks.filter((look) => switched(look).pinnedTo !== look.pinnedTo);
  const hidden = [...retemplated, ...released].flatMap(({ url, seenWith }) => (seenWith ? url : []));
  if (hidesPublished(shared)) throw behindDraft(['the shared data']);
  if (hidden.length > 0) throw behindDraft([...new Set(hidden)]);
  const following = after.filter(({ pinnedTo = key }) => pinnedTo === key);
  await refuseFatalMistakes(site, theme, new Set(following.map(({ template }) => template)));

  const previous = textOf(readable(shared.published)?.['theme']);
  const pageSteps = pages.flatMap((page) => pageStep(page, switched));
  const steps = [...pageSteps, ...stepFor(shared, (fields) => ({ ...fields, theme: key }))];
  const old = (await site.backend.facts({ recent: true })).themes.find((other) => other.key === previous);
  const brokenBefore = looks.filter((look) => breaksWith(look, previous, old?.templates ?? []));
  const { visit, notTried }: Trial = steps.length > 0 ? await trialFor(site, following, call) : { visit: [] };
  const check: SwitchCheckStep = {
    kind: 'theme-check',
    from: previous,
    to: key,
    settled: [...new Set([...retemplated, ...released, ...brokenBefore].map(({ url }) => url))],
    visit,
  };
  const about: ActivatePreview = {
    switched_from: pagesBy(retemplated, (look) => look.template),
    unpinned_from: pagesBy(released, (look) => look.pinnedTo ?? ''),
    pinned,
    note: pinned && 'Pinned pages keep their theme. Pass unpin: true to make them follow the site.',
    not_tried: notTried,
  };
  return {
    summary: `Activate the theme ${key}`,
    target: key,
    preview: about,
    steps: steps.length > 0 ? [...steps, check] : [],
    reply: () => ({ ok: true, activated: true, theme: key, previous, ...about }),
  };
}
