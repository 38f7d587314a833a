import { posix } from 'node:path';
import { describesNothing, undescribedImage } from '../../../audit/accessibility.js';
import type { Findings, Place } from '../../../audit/findings.js';
import { headTextFault } from '../../../audit/page-rules.js';
import { decoded } from '../../../audit/paths.js';
import { type Fault, type FixCall, quoted, type Repair, todo } from '../../../audit/rules.js';
import { writtenAs } from '../../../audit/site-audit.js';
import { ToolError } from '../../../common/errors.js';
import { nearMatches } from '../../../common/near-matches.js';
import { isRecord } from '../../../common/records.js';
import type { SiteFacts } from '../../backend/documents.js';
import { rulesOf } from '../../content/block-types.js';
import { dataOf, typeOf, walkBlocks } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import { pathOf } from '../../content/references/addresses.js';
import { fieldProblems } from '../../content/validate.js';
import { textOf } from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import type { AutomadSite } from '../../steps/site.js';
import { chooseTemplate } from '../pages/templates.js';
import { type CheckedPage, type Part, referencesOf, type SiteWide } from './content.js';
import { emptyList } from './page-lists.js';
import { failingImage, mayFailOn, remoteImage, resizedImagesOf } from './remote-images.js';
import type { Targets } from './targets.js';

export const META_FIELDS = { title: 'metaTitle', description: 'metaDescription' } as const;

export interface Placed {
  fault: Fault;
  place: Place;
}

function blockRepair(block: unknown, message: string): Repair {
  const type = typeOf(block);
  if (type === 'embed') return { data: { source: todo('the address of the video, post or track') } };
  if (rulesOf(type)) return { asType: type };
  const meant = isRecord(block) ? /Did you mean (\w+)/.exec(message)?.[1] : 'paragraph';
  return { asType: meant ?? todo('a block type') };
}

export function blockFaults({ place, value, holdsBlocks }: Part, context: ContentContext): Placed[] {
  if (!holdsBlocks) return [];
  const blocks = new Map(walkBlocks(value).map(({ handle, block }) => [handle, block]));
  const images = [...blocks].flatMap(([handle, block]): Placed[] => {
    const url = resizedImagesOf(block).find((image) => mayFailOn(image, context));
    return url ? [{ fault: failingImage(url), place: { ...place, block_id: handle } }] : [];
  });
  const others = fieldProblems(value, context)
    .filter(({ message }) => !/^\w+ cannot show/.test(message))
    .map(({ blockId, message, fatal }): Placed => ({
      fault: {
        rule: 'site/invalid-block',
        severity: fatal ? 'error' : 'warning',
        message: fatal ? `${message} This can make pages answer 500, or the search fail.` : message,
        repair: blockRepair(blocks.get(blockId), message),
      },
      place: { ...place, block_id: blockId || undefined },
    }));
  return [...images, ...others];
}

/** Paths are compared in NFC, but a web server on Linux wants a name as macOS stored it. */
function asStored(path: string, written: string): string {
  const name = posix.basename(decoded(written.replace(/[?#].*/s, '')));
  return name.normalize() === posix.basename(path) ? posix.join(posix.dirname(path), name) : path;
}

/** The rules that need no rendering, and so no PHP. */
export class StoredRules {
  /** The messages about targets, which the rendered pages would bring up a second time. */
  readonly reported = new Set<string>();

  private readonly remoteImages = new Map<string, Placed>();
  private readonly templateProblems = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly site: AutomadSite,
    private readonly findings: Findings,
    private readonly targets: Targets,
    private readonly facts: SiteFacts,
    private readonly siteWide: SiteWide,
    private readonly context: ContentContext,
    /** The pages that a list can show. */
    private readonly listed: PageSummary[],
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
      const repair = { calls: [{ action: 'pages.publish', url }] };
      this.findings.add({ rule: 'site/waiting-draft', ...about, repair }, { url });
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
      this.findings.add(
        {
          rule: 'site/waiting-draft',
          message: 'A draft is waiting.',
          repair: { calls: [{ action: 'shared.publish', part: document }] },
        },
        { document },
      );
  }

  /** Without `page`, the part is site-wide. */
  async checkPart(part: Part, page?: CheckedPage): Promise<void> {
    for (const { fault, place } of blockFaults(part, this.context)) this.findings.add(fault, place);
    this.checkPageLists(part, page);
    const references = referencesOf(part);
    // In HTML and Markdown, an empty alt marks decoration.
    const blocks = references.some(({ alt }) => alt !== undefined && describesNothing(alt))
      ? walkBlocks(part.value)
      : [];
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
          report({
            rule: 'site/invalid-block',
            severity: 'warning',
            message,
            repair: { data: { id: todo('the id of a component') } },
          });
        continue;
      }
      if (alt !== undefined && describesNothing(alt) && imageBlocks.has(blockId ?? ''))
        report(undescribedImage(target));
      const use = kind === 'link' ? 'link' : 'file';
      const path = pathOf({ kind, target }, page?.summary, this.targets.addresses);
      if (kind === 'image' && !path && /^(https?:)?\/\//i.test(target))
        this.addRemoteImage(target, { ...part.place, block_id: blockId });
      // The list's own finding says more.
      const fault = path && kind !== 'context' && (await this.targets.judge(asStored(path, target), use));
      // Pages that visitors cannot reach may well link to each other.
      if (fault && (fault.rule !== 'site/unpublished-link' || page?.summary.live !== false))
        report(writtenAs(target, fault));
    }
  }

  /** One fix repairs every use of an address, so its first place stands for all. */
  private addRemoteImage(url: string, place: Place): void {
    if (!this.remoteImages.has(url)) this.remoteImages.set(url, { fault: remoteImage(url), place });
    const first = this.remoteImages.get(url)!;
    this.findings.add(first.fault, first.place, place.url);
  }

  private checkPageLists({ place, value, holdsBlocks }: Part, page?: CheckedPage): void {
    for (const { block, handle } of holdsBlocks ? walkBlocks(value) : []) {
      // Below a page that visitors cannot reach, no list would find anything.
      if (typeOf(block) !== 'pagelist' || (page && !page.summary.live)) continue;
      const empty = emptyList(dataOf(block), this.listed, page?.summary);
      if (empty) this.findings.add(empty.fault, { ...place, block_id: handle });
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
    const { themes } = this.facts;
    const installed = themes.find(({ key }) => key === theme);
    if (installed || themes.length === 0) {
      const [template = todo('a template')] = nearMatches(
        textOf(fields['template']),
        installed?.templates ?? [],
      );
      this.findings.add(
        { ...fault, repair: { calls: [{ action: 'pages.update', url, template }] } },
        { url, field: 'template' },
      );
    } else {
      const [wanted = todo('an installed theme')] = nearMatches(
        theme,
        themes.map(({ key }) => key),
      );
      const [owner, call]: [Place, FixCall] = fields['theme']
        ? [{ url }, { action: 'pages.update', url, template: `${wanted}/${textOf(fields['template'])}` }]
        : [{ document: 'shared' }, { action: 'shared.set', fields: { theme: wanted } }];
      this.findings.add(
        { ...fault, hint: 'Choose an installed theme.', repair: { calls: [call] } },
        { ...owner, field: 'theme' },
        url,
      );
    }
    return false;
  }
}
