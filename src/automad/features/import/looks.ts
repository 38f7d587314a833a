import { ToolError } from '../../../common/errors.js';
import { RECENT } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import { holdsBlocks, kindOfField } from '../../model/field-kinds.js';
import type { PageSummary } from '../../model/page-summary.js';
import { parentUrl } from '../../model/page-urls.js';
import type { AutomadSite } from '../../steps/site.js';
import { chooseTemplate, type TemplateChoice, usualTemplate } from '../pages/templates.js';

/** A template, and the names that it has for the parts of a post. */
export interface Look extends TemplateChoice {
  body: string;
  excerpt?: string;
  cover?: string;
  coverAlt?: string;
}

async function fieldsOf(
  { backend }: AutomadSite,
  { theme, template }: TemplateChoice,
  pages: PageSummary[],
): Promise<string[] | undefined> {
  const model = pages.find((page) => page.template === template && !page.redirect);
  // A live site names a template's fields only with a page that has it.
  if (model && !backend.templateFields(theme, template)) await backend.read(model.url, RECENT);
  return backend.templateFields(theme, template);
}

/** `given` is the caller's choice. Otherwise posts look like those below `parent`, or take the theme's `usual` one. */
export async function lookFor(
  site: AutomadSite,
  pages: PageSummary[],
  { parent, usual, given }: { parent: PageUrl; usual: 'post' | 'page'; given?: string },
): Promise<Look> {
  const { theme, themes } = await site.backend.facts(RECENT);
  const templates = themes.find(({ key }) => key === theme)?.templates ?? [];
  const hasSiblings =
    usual === 'post' &&
    parent !== '/' &&
    pages.some(({ url, redirect }) => !redirect && parentUrl(url) === parent);
  const named = given ?? (hasSiblings ? undefined : [usual, 'page'].find((name) => templates.includes(name)));
  const choice = await (named
    ? chooseTemplate(site, named, '')
    : usualTemplate(site, hasSiblings ? parent : '/'));
  const fields = await fieldsOf(site, choice, pages);
  if (!fields) return { ...choice, body: '+main' };
  const first = (names: string[], ...patterns: RegExp[]): string | undefined =>
    patterns.map((pattern) => names.find((name) => pattern.test(name))).find(Boolean);
  const body = first(
    fields.filter(holdsBlocks),
    /^\+main$/,
    /main|content|body|article/i,
    /^\+(?!footer|header)/,
  );
  if (!body)
    throw new ToolError(
      'VALIDATION',
      `The template ${choice.template} has no block field for the content. Pass another as template; site.info lists them.`,
    );
  const texts = fields.filter((name) => ['text', 'markdown'].includes(kindOfField(name)));
  const cover = first(
    fields.filter((name) => kindOfField(name) === 'image'),
    /cover|hero|featured|^image$/i,
    /teaser|pagelist|thumb/i,
  );
  return {
    ...choice,
    body,
    excerpt: first(texts, /^(text)?(summary|excerpt|teaser)$/i, /^(text)?(intro|lead|description)$/i),
    cover,
    coverAlt: texts.find((name) => cover && name.startsWith(`${cover}Alt`)),
  };
}
