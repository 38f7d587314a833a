import type { WriteMode } from '../../../changes/write-mode.js';
import type { Call } from '../../../common/call.js';
import { describeError, type ErrorCode } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import type { SiteFacts } from '../../backend/documents.js';
import { plainTextOf } from '../../content/plain-text.js';
import { textOf } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { depthOf, isBelow } from '../../model/page-urls.js';
import { withoutRedirects } from '../../model/redirects.js';
import type { AutomadSettings } from '../../model/settings.js';
import type { AutomadSite } from '../../steps/site.js';
import { errorAt } from '../../steps/switch-check-step.js';

const MOST_NAMED = 30;

interface TemplateOverview {
  fields_of_all_templates?: string;
  templates: { name: string; pages: number; fields?: string }[];
}

export interface SiteInfo extends TemplateOverview {
  sitename: string;
  version?: string;
  source: AutomadSettings['source']['type'];
  write_mode: WriteMode;
  dashboard: string;
  pages: number;
  redirects?: number;
  top_level: string[];
  languages?: string[];
  theme: string;
  other_themes?: string[];
  tags?: string[];
  drafts?: string[];
}

export interface Health {
  ok: boolean;
  reachable: boolean;
  authenticated: boolean;
  latencyMs: number;
  version?: string;
  sitename?: string;
  /** The HTTP status of a site that answers with an error. */
  status?: number;
  code?: ErrorCode;
  error?: string;
}

function tagsByUse(pages: PageSummary[]): string[] {
  const counts = new Map<string, number>();
  for (const tag of pages.flatMap((page) => page.tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([tag]) => tag);
}

/** Fields that all templates have are named once. */
async function describeTemplates(
  site: AutomadSite,
  facts: SiteFacts,
  pages: PageSummary[],
): Promise<TemplateOverview> {
  const names = facts.themes.find(({ key }) => key === facts.theme)?.templates ?? [];
  const templates = await Promise.all(
    names.map(async (name) => {
      const users = pages.filter(
        ({ template, theme = facts.theme }) => template === name && theme === facts.theme,
      );
      // A live site tells a template's fields only along with a page that uses it.
      if (users[0] && !site.backend.templateFields('', name)) await site.backend.read(users[0].url);
      return { name, pages: users.length, fields: site.backend.templateFields('', name) };
    }),
  );
  const known = templates.flatMap(({ fields }) => (fields ? [fields] : []));
  const common =
    known.length > 1
      ? (known[0] ?? []).filter((field) => known.every((fields) => fields.includes(field)))
      : [];
  return {
    fields_of_all_templates: common.join(' ') || undefined,
    templates: templates.map(({ fields, ...template }) => ({
      ...template,
      fields: fields?.filter((field) => !common.includes(field)).join(' ') || undefined,
    })),
  };
}

export async function siteInfo(site: AutomadSite): Promise<SiteInfo> {
  const [facts, all] = await Promise.all([site.backend.facts(), site.backend.listPages()]);
  const pages = withoutRedirects(all);
  const sections = pages.filter((page) => depthOf(page.url) === 1).slice(0, MOST_NAMED + 1);
  const labelOf = ({ url }: PageSummary): string => {
    const below = pages.filter((page) => isBelow(page.url, url)).length;
    return below > 0 ? `${url} (+${below})` : url;
  };
  return {
    sitename: plainTextOf(facts.sitename),
    version: await site.backend.version(),
    source: site.settings.source.type,
    write_mode: site.settings.writeMode,
    dashboard: facts.dashboard,
    pages: pages.length,
    redirects: all.length - pages.length || undefined,
    top_level: sections
      .slice(0, MOST_NAMED)
      .map(labelOf)
      .concat(sections.length > MOST_NAMED ? 'and more' : []),
    languages: facts.i18n ? sections.map((page) => page.url) : undefined,
    theme: facts.theme,
    other_themes: firstFew(facts.themes.map(({ key }) => key).filter((key) => key !== facts.theme)),
    ...(await describeTemplates(site, facts, pages)),
    tags: firstFew(tagsByUse(pages).map(plainTextOf)),
    drafts: firstFew([
      ...facts.drafts,
      ...pages.filter((page) => page.state !== 'published').map((page) => page.url),
    ]),
  };
}

/** Why visitors would get an error although the site answers, if they would. */
async function siteProblem(site: AutomadSite, facts: SiteFacts): Promise<string | undefined> {
  if (!facts.theme) return 'The shared data names no theme, so every page answers 500. Activate one.';
  if (facts.themes.length > 0 && !facts.themes.some(({ key }) => key === facts.theme)) {
    return `The site's theme ${facts.theme} is not installed. Install it or activate another.`;
  }
  return textOf((await site.backend.read('/'))?.fields['template'])
    ? undefined
    : 'The home page has no template. Update it with one.';
}

async function homePageFailure(site: AutomadSite, call: Call): Promise<string | undefined> {
  try {
    return site.backend.can.visit ? await errorAt(site, '/', call) : undefined;
  } catch (error) {
    // A PHP here that cannot render a folder says nothing about the site.
    if (describeError(error).code === 'UNSUPPORTED') return undefined;
    throw error;
  }
}

/** Failures are part of the answer, not errors. */
export async function siteHealth(site: AutomadSite, call: Call): Promise<Health> {
  const { backend } = site;
  const started = performance.now();
  try {
    const facts = await backend.facts();
    const latencyMs = Math.round(performance.now() - started);
    const problem = await siteProblem(site, facts);
    const failure = problem ? undefined : await homePageFailure(site, call);
    const error = problem ?? (failure && `The home page answers 500: ${failure}`);
    return {
      ok: !error,
      reachable: true,
      authenticated: true,
      latencyMs,
      version: await backend.version(),
      sitename: plainTextOf(facts.sitename),
      status: failure ? 500 : undefined,
      error,
    };
  } catch (cause) {
    const { code, message, details } = describeError(cause);
    const status = (details as Pick<Health, 'status'> | undefined)?.status;
    const reachable = status !== undefined || (code !== 'NETWORK' && code !== 'NOT_FOUND');
    return {
      ok: false,
      reachable,
      authenticated: false,
      latencyMs: Math.round(performance.now() - started),
      status,
      code,
      error: message,
    };
  }
}
