import { didYouMean, nearMatches } from '../common/near-matches.js';
import type { Element } from './outline.js';

export type Severity = 'error' | 'warning';

/** Every rule, with its default severity and usual repair. The a11y, seo and perf ids are Krate's. */
export const RULES = {
  'build/error': ['error', 'Repair the source, then check again.'],
  'site/unreadable-file': ['error', 'Repair it in a text editor, and save it as plain UTF-8.'],
  'site/server-error': ['error', 'Repair the template or the content that it fails on.'],
  'site/missing-template': ['error', 'Update the page with a template that exists.'],
  'site/invalid-block': ['error', 'Repair the block with pages.edit and set.'],
  'site/template-leak': [
    'error',
    'Tags run only in templates and snippet blocks. Format an example as code.',
  ],
  'site/template-error': ['error', 'Repair the template.'],
  'site/missing-component': ['warning', 'Import it under its own name.'],
  'site/missing-file': ['error', 'Correct the path, or upload the file.'],
  'site/photo-location': ['warning', 'Remove the location with media.optimize.'],
  'site/photo-orientation': ['warning', 'Turn it upright with media.optimize.'],
  'site/remote-image': ['warning', 'Import it: that host sees the visitors, and may drop the file.'],
  'site/empty-list': ['warning', 'Change that setting, or add the pages.'],
  'site/unpublished-link': ['warning', 'Link to a public page, or make that one public.'],
  'site/broken-redirect': ['warning', 'Set its url field to a public page, or delete it.'],
  'site/cross-language-link': ['warning', 'Link to the page of the same language.'],
  'site/stale-translation': ['warning', 'Use site.translations, then site.translate.'],
  'site/unused-media': ['warning', 'Use the file, or delete it unless other sites link to it.'],
  'site/waiting-draft': ['warning', 'Publish the draft, or discard it.'],
  'a11y/img-alt': ['error', 'Describe the image in alt. Decoration takes alt="".'],
  'a11y/heading-order': ['warning', 'Use one h1, and go down one level at a time.'],
  'a11y/accessible-name': ['warning', 'Give it text or an aria-label.'],
  'a11y/duplicate-id': ['warning', 'Rename one of them.'],
  'a11y/landmark': ['warning', 'Put the content in <main>.'],
  'a11y/form-label': ['warning', 'Give it a <label> or an aria-label.'],
  'a11y/tabindex': ['warning', 'Use 0 or -1, and order the elements in the source.'],
  'a11y/aria-role': ['warning', 'Use a WAI-ARIA role, or none.'],
  'a11y/color-contrast': ['warning', 'Darken one colour or lighten the other.'],
  'a11y/broken-anchor': ['warning', 'Point the link at an id that exists.'],
  'a11y/axe': ['warning', 'Change the element as the message says.'],
  'seo/title': ['error', 'Give the page a title of up to 60 characters.'],
  'seo/description': ['warning', 'Give the page a description of up to 160 characters.'],
  'seo/canonical': ['warning', 'Add <link rel="canonical"> to the head.'],
  'seo/lang': ['warning', 'Add lang to <html>.'],
  'seo/og': ['warning', 'Add the <meta property> tag to the head.'],
  'seo/og-image': ['warning', 'Add <meta property="og:image"> with a full https URL.'],
  'seo/broken-link': ['warning', 'Correct or remove the link.'],
  'seo/duplicate-meta': ['warning', 'Give each page its own.'],
  'perf/image-dims': ['warning', 'Add width and height, so that the layout does not shift.'],
  'perf/oversized-image': ['warning', 'Reduce it with media.optimize. Undo brings the original back.'],
  'perf/js-budget': ['warning', 'Make components static, or raise checks.budget.js.'],
  'perf/hydration-budget': ['warning', 'Make components static, or raise checks.budget.hydration.'],
  'perf/route-budget': ['warning', 'Ship less, or raise checks.budget.route.'],
} as const satisfies Record<string, [Severity, string]>;

export type RuleId = keyof typeof RULES;

/** A call of an Automad tool, with `action` as "area.action". */
export interface FixCall {
  action: string;
  [argument: string]: unknown;
}

/** What has to change, before it is known where. One of these is set. */
export interface Repair {
  /** For the element at fault. */
  attributes?: Record<string, string>;
  tag?: string;
  /** The first such text from the place on. */
  find?: string;
  replace?: string;
  /** An address as it is written, and where it should lead. A `to` that starts with "#" changes only the fragment. */
  target?: { from: string; to: string };
  /** For a block: new values, the type whose shape it is to get, HTML in its place, or its tags shown as code. */
  data?: Record<string, unknown>;
  asType?: string;
  asFigure?: boolean;
  asCode?: boolean;
  /** For a repair that does not depend on the place. */
  calls?: FixCall[];
}

/** Stands in a fix for a value that takes judgement. */
export function todo(what: string): string {
  return `TODO(${what})`;
}

/** Something wrong, before it is known where to fix it. */
export interface Fault {
  rule: RuleId;
  message: string;
  /** These two replace the rule's own. */
  hint?: string;
  severity?: Severity;
  /** What to look for in the sources: the element at fault, or a piece of text. */
  element?: Element;
  text?: string;
  /** Set when the fault lies in what the head says about the page. */
  about?: 'title' | 'description';
  repair?: Repair;
}

const LONGEST_QUOTE = 80;
const MOST_SUGGESTIONS = 50;

export interface Suggestion {
  hint?: string;
  nearest?: string;
}

/** Makes "Did you mean" hints. Each reads all candidates, so only the first faults of a check get one. */
export function nearFinder(): (wanted: string, candidates: Iterable<string>) => Suggestion {
  let given = 0;
  return (wanted, candidates) => {
    const near = ++given <= MOST_SUGGESTIONS ? nearMatches(wanted, candidates) : [];
    return { hint: didYouMean(wanted, near).trim() || undefined, nearest: near[0] };
  };
}

export function suggester(): (wanted: string, candidates: Iterable<string>) => string | undefined {
  const find = nearFinder();
  return (wanted, candidates) => find(wanted, candidates).hint;
}

/** Text of the site, on one short line. */
export function quoted(text: string): string {
  const line = text
    .slice(0, LONGEST_QUOTE * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return `"${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}"`;
}
