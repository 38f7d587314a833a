import type { Findings, Place } from './findings.js';
import { DEEPEST_NESTING, type Element, LONGEST_PAGE, type Outline, outlineOf } from './outline.js';
import { headTexts, pageFaults } from './page-rules.js';
import { decoded } from './paths.js';
import { type Fault, quoted, nearFinder, todo } from './rules.js';

const LOADING_LINK = /\b(stylesheet|icon|preload|modulepreload|manifest)\b/i;
/** Tracing a fault reads the page's sources, so a page with thousands would take quadratic time. */
const MOST_OF_A_RULE = 100;
const MOST_NOTES = 5;
/** The top of the page, a route of a script, and a text fragment. */
const NEEDS_NO_ANCHOR = /^(top$|$|[!/]|:~:)/i;

export type Use = 'link' | 'file';

/** What the audit needs to know of one kind of site. Pages are named by their path. */
export interface AuditedSite {
  /** The full URL that a page's relative links start from. */
  addressOf(page: string): string;
  /** Undefined for a URL outside the site. */
  pathOf(url: URL): string | undefined;
  /** What is wrong with linking to a path, or with loading it. */
  judgeTarget(path: string, use: Use): Promise<Fault | undefined>;
  /** Undefined for a fault that has been reported in another way. */
  locate(fault: Fault, page: string): Place | undefined;
}

interface Target {
  path?: string;
  fragment: string;
  fault?: Fault;
}

/** A fault of a target, as it is to be repaired where the target is written in this way. */
export function writtenAs(from: string, fault: Fault): Fault {
  const target = fault.repair?.target;
  return target ? { ...fault, repair: { target: { ...target, from } } } : fault;
}

function referenceOf({ name, attributes }: Element): [url: string | undefined, use: Use] {
  if (name === 'a' || name === 'area') return [attributes['href'], 'link'];
  if (name === 'link')
    return [LOADING_LINK.test(attributes['rel'] ?? '') ? attributes['href'] : undefined, 'file'];
  return [attributes['src'], name === 'iframe' ? 'link' : 'file'];
}

/** Runs the rules over pages as they arrive, and keeps only what the rules across pages need. */
export class SiteAudit {
  /** What was left unjudged, for the first few cases. */
  readonly skipped: string[] = [];
  private readonly targets = new Map<string, Target>();
  private readonly anchors = new Map<string, Set<string>>();
  private readonly fragmentLinks: { page: string; element: Element; path: string; fragment: string }[] = [];
  private readonly firstWithText = new Map<string, string>();
  private readonly faultCounts = new Map<string, number>();
  private readonly suggest = nearFinder();

  constructor(
    private readonly site: AuditedSite,
    private readonly findings: Findings,
  ) {}

  async add(page: string, html: string): Promise<Outline | undefined> {
    const outline = outlineOf(html);
    if (!outline) {
      this.note(
        `${page} was not checked: it has over ${LONGEST_PAGE} characters or ${DEEPEST_NESTING} nested elements.`,
      );
      return undefined;
    }
    this.anchors.set(page, outline.anchors);
    for (const fault of pageFaults(outline)) this.report(fault, page);
    this.compareHead(page, outline);
    for (const element of outline.elements) {
      const [url, use] = referenceOf(element);
      if (!url) continue;
      // Menus repeat on every page, so a URL from the root is judged once.
      const { path, fragment, fault } = this.targets.get(use + url) ?? (await this.resolve(url, use, page));
      if (fault) this.report({ ...writtenAs(url, fault), element }, page);
      if (fault || use === 'file' || !path || NEEDS_NO_ANCHOR.test(fragment)) continue;
      if (!this.anchors.get(path)?.has(fragment)) this.fragmentLinks.push({ page, element, path, fragment });
    }
    return outline;
  }

  /** Takes note of a page that is not judged itself, so that links into it can be. */
  addAnchors(page: string, html: string): void {
    const outline = outlineOf(html);
    if (outline) this.anchors.set(page, outline.anchors);
  }

  /** The pages that links point into, and that have not been added. */
  unseenTargets(): string[] {
    return [...new Set(this.fragmentLinks.map(({ path }) => path))].filter((path) => !this.anchors.has(path));
  }

  /** Call this after the last page. */
  judgeAnchors(): void {
    for (const { page, element, path, fragment } of this.fragmentLinks) {
      const anchors = this.anchors.get(path);
      if (!anchors || anchors.has(fragment)) continue;
      const message = `${path === page ? 'The page' : path} has no id ${quoted(fragment)} to link to.`;
      const { hint, nearest = todo('an id of that page') } = this.suggest(fragment, anchors);
      const repair = { target: { from: element.attributes['href'] ?? '', to: `#${nearest}` } };
      this.report({ rule: 'a11y/broken-anchor', message, hint, element, repair }, page);
    }
  }

  report(fault: Fault, page: string): void {
    const count = (this.faultCounts.get(fault.rule + page) ?? 0) + 1;
    this.faultCounts.set(fault.rule + page, count);
    if (count === MOST_OF_A_RULE + 1)
      this.note(`${fault.rule} stopped at ${MOST_OF_A_RULE} faults on ${page}.`);
    const place = count > MOST_OF_A_RULE ? undefined : this.site.locate(fault, page);
    if (place) this.findings.add(fault, place, page);
  }

  private note(text: string): void {
    if (this.skipped.length < MOST_NOTES) this.skipped.push(text);
    else this.skipped[MOST_NOTES] = 'More was skipped for such reasons.';
  }

  private compareHead(page: string, outline: Outline): void {
    // A page that search engines are told to skip competes with no other.
    if (/noindex/i.test(outline.meta.get('robots')?.attributes['content'] ?? '')) return;
    for (const [about, text] of headTexts(outline)) {
      const first = this.firstWithText.get(about + text);
      if (first === undefined) this.firstWithText.set(about + text, page);
      else if (text) {
        const message = `The ${about} ${quoted(text)} is also that of ${first}.`;
        this.report({ rule: 'seo/duplicate-meta', message, about, text }, page);
      }
    }
  }

  private async resolve(written: string, use: Use, page: string): Promise<Target> {
    const url = URL.parse(written, this.site.addressOf(page));
    // A leaked template tag is a finding of its own, and no address.
    const path = url && !/@\{|<@/.test(written) ? this.site.pathOf(url) : undefined;
    const fault = path === undefined || path === page ? undefined : await this.site.judgeTarget(path, use);
    const target = { path, fault, fragment: decoded(url?.hash.slice(1) ?? '') };
    if (written.startsWith('/') && path !== page) this.targets.set(use + written, target);
    return target;
  }
}
