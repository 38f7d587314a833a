import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import type { SiteFacts } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import { withoutRedirects } from '../../model/redirects.js';
import type { AutomadSite } from '../../steps/site.js';

export interface TemplateChoice {
  template: string;
  /** "" when the page follows the site's theme. */
  theme: string;
}

function problemIn(key: string, template: string, facts: SiteFacts): string | undefined {
  // A folder that holds only content has no themes to check against.
  if (facts.themes.length === 0)
    return /^[\w.-]+$/.test(template) ? undefined : `"${template}" is not a template name.`;
  const keys = facts.themes.map((candidate) => candidate.key);
  const templates = facts.themes.find((candidate) => candidate.key === key)?.templates;
  if (!templates)
    return `The theme "${key}" is not installed.${didYouMean(key, keys)} Installed: ${keys.join(', ')}.`;
  if (templates.includes(template)) return undefined;
  return `The theme ${key} has no template "${template}".${didYouMean(template, templates)} It has: ${templates.join(', ')}.`;
}

/** While a draft of the shared data switches the theme, a page has to work with both. */
export function problemWith({ template, theme }: TemplateChoice, facts: SiteFacts): string | undefined {
  return (
    problemIn(theme || facts.publishedTheme || facts.theme, template, facts) ??
    problemIn(theme || facts.theme, template, facts)
  );
}

/** `given` is a template of `theme`, or "theme/template" to pin the page. A missing one would make the page a 500. */
export async function chooseTemplate(
  site: AutomadSite,
  given: string,
  theme: string,
): Promise<TemplateChoice> {
  const id = given.trim().replace(/\.php$/, '');
  const slash = id.lastIndexOf('/');
  const choice =
    slash < 0 ? { template: id, theme } : { template: id.slice(slash + 1), theme: id.slice(0, slash) };
  const problem =
    problemWith(choice, await site.backend.facts({ recent: true })) &&
    problemWith(choice, await site.backend.facts());
  if (problem) throw new ToolError('VALIDATION', problem);
  return choice;
}

/** A new page looks like most of its siblings, or else like its parent. */
export async function usualTemplate(site: AutomadSite, parent: PageUrl): Promise<TemplateChoice> {
  const facts = await site.backend.facts({ recent: true });
  const siblings = withoutRedirects(await site.backend.children(parent, { recent: true }));
  const counts = new Map<string, number>();
  for (const { template } of siblings) counts.set(template, (counts.get(template) ?? 0) + 1);
  const models = siblings.toSorted((a, b) => (counts.get(b.template) ?? 0) - (counts.get(a.template) ?? 0));
  const above = await site.backend.summary(parent, { recent: true });
  const choices = [...models, ...(above ? [above] : [])].map(({ template, theme = '' }) => ({
    template,
    theme: theme === facts.theme ? '' : theme,
  }));
  const choice = choices.find((candidate) => !problemWith(candidate, facts));
  if (!choice)
    throw new ToolError(
      'VALIDATION',
      'No page nearby has a working template to go by. Pass template; site.info lists them.',
    );
  return choice;
}
