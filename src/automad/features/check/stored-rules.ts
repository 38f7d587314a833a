import { undescribedImage } from '../../../audit/accessibility.js';
import type { Findings, Place } from '../../../audit/findings.js';
import { headTextFault } from '../../../audit/page-rules.js';
import { type Fault, quoted } from '../../../audit/rules.js';
import { ToolError } from '../../../common/errors.js';
import type { SiteFacts } from '../../backend/documents.js';
import { typeOf, walkBlocks } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import { pathOf } from '../../content/references/addresses.js';
import { fieldProblems } from '../../content/validate.js';
import { textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { chooseTemplate } from '../pages/templates.js';
import { type CheckedPage, type Part, referencesOf, type SiteWide } from './content.js';
import type { Targets } from './targets.js';

export const META_FIELDS = { title: 'metaTitle', description: 'metaDescription' } as const;

export interface Placed {
  fault: Fault;
  place: Place;
}

export function blockFaults({ place, value, holdsBlocks }: Part, context: ContentContext): Placed[] {
  return (holdsBlocks ? fieldProblems(value, context) : []).map(({ blockId, message, fatal }) => ({
    fault: {
      rule: 'site/invalid-block',
      severity: fatal ? 'error' : 'warning',
      message: fatal ? `${message} This can make pages answer 500, or the search fail.` : message,
    },
    place: { ...place, block_id: blockId || undefined },
  }));
}

/** The rules that need no rendering, and so no PHP. */
export class StoredRules {
  /** The messages about targets, which the rendered pages would bring up a second time. */
  readonly reported = new Set<string>();

  private readonly templateProblems = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly site: AutomadSite,
    private readonly findings: Findings,
    private readonly targets: Targets,
    private readonly facts: SiteFacts,
    private readonly siteWide: SiteWide,
    private readonly context: ContentContext,
  ) {}

  /** False for a page that cannot render, for want of its template. */
  async checkPage(page: CheckedPage): Promise<boolean> {
    const { summary, fields, parts } = page;
    const { url } = summary;
    if (summary.state !== 'published') {
      const about =
        summary.state === 'draft'
          ? { message: 'A draft is waiting.' }
          : { message: 'The page has never been published.', hint: 'Publish the page, or delete it.' };
      this.findings.add({ rule: 'site/waiting-draft', ...about }, { url });
    }
    for (const [about, field] of Object.entries(META_FIELDS) as [keyof typeof META_FIELDS, string][]) {
      const fault = headTextFault(about, textOf(fields[field]));
      if (fault?.text) this.findings.add(fault, { url, field });
    }
    for (const part of parts) await this.checkPart(part, page);
    return Boolean(fields['url']) || this.checkTemplate(page);
  }

  checkSiteWideDrafts(): void {
    for (const document of this.facts.drafts as ('shared' | 'components')[])
      this.findings.add({ rule: 'site/waiting-draft', message: 'A draft is waiting.' }, { document });
  }

  /** Without `page`, the part is site-wide. */
  async checkPart(part: Part, page?: CheckedPage): Promise<void> {
    for (const { fault, place } of blockFaults(part, this.context)) this.findings.add(fault, place);
    const references = referencesOf(part);
    // In HTML and Markdown, an empty alt marks decoration.
    const blocks = references.some(({ alt }) => alt?.trim() === '') ? walkBlocks(part.value) : [];
    const imageBlocks = new Set(
      blocks.flatMap(({ block, handle }) => (typeOf(block) === 'image' ? handle : [])),
    );
    for (const { kind, target, alt, blockId } of references) {
      const report = (fault: Fault): void => {
        this.reported.add(fault.message);
        this.findings.add(fault, { ...part.place, block_id: blockId });
      };
      if (kind === 'component') {
        const message = `There is no component ${quoted(target)}, so the block shows nothing.`;
        if (!this.siteWide.components.has(target))
          report({ rule: 'site/invalid-block', severity: 'warning', message });
        continue;
      }
      if (alt?.trim() === '' && imageBlocks.has(blockId ?? '')) report(undescribedImage(target));
      const use = kind === 'link' || kind === 'context' ? 'link' : 'file';
      const path = pathOf({ kind, target }, page?.summary, this.targets.addresses);
      const fault = path && (await this.targets.judge(path, use));
      // Pages that visitors cannot reach may well link to each other.
      if (fault && (fault.rule !== 'site/unpublished-link' || page?.summary.live !== false)) report(fault);
    }
  }

  private templateProblem(template: string, theme: string): Promise<string | undefined> {
    const id = `${theme}/${template}`;
    const problem =
      this.templateProblems.get(id) ??
      chooseTemplate(this.site, template, theme).then(
        () => undefined,
        (error: unknown) =>
          error instanceof ToolError && error.code === 'VALIDATION' ? error.message : Promise.reject(error),
      );
    this.templateProblems.set(id, problem);
    return problem;
  }

  private async checkTemplate({ summary, fields }: CheckedPage): Promise<boolean> {
    const theme = textOf(fields['theme']) || this.siteWide.theme;
    const problem = await this.templateProblem(textOf(fields['template']), theme);
    if (!problem) return true;
    const fault: Fault = { rule: 'site/missing-template', message: `Pages answer 500. ${problem}` };
    const { url } = summary;
    if (this.facts.themes.length === 0 || this.facts.themes.some(({ key }) => key === theme)) {
      this.findings.add(fault, { url, field: 'template' });
    } else {
      const owner: Place = fields['theme'] ? { url } : { document: 'shared' };
      this.findings.add({ ...fault, hint: 'Choose an installed theme.' }, { ...owner, field: 'theme' }, url);
    }
    return false;
  }
}
