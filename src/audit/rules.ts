import { didYouMean } from '../common/near-matches.js';
import type { Element } from './outline.js';

export type Severity = 'error' | 'warning';

/** Every rule, with its default severity and usual repair. The a11y, seo and perf ids are Krate's. */
export const RULES = {
  'build/error': ['error', 'Repair the source, then check again.'],
  'site/unreadable-file': ['error', 'Repair it in a text editor, and save it as plain UTF-8.'],
  'site/server-error': ['error', 'Repair the template or the content that it fails on.'],
  'site/missing-template': ['error', 'Update the page with a template that exists.'],
  'site/invalid-block': ['error', 'Get the page with format "blocks", then repair or remove the block.'],
  'site/template-leak': [
    'error',
    'Tags run only in templates and snippet blocks. Format an example as code.',
  ],
  'site/template-error': ['error', 'Repair the template.'],
  'site/missing-file': ['error', 'Correct the path, or upload the file.'],
  'site/unpublished-link': ['warning', 'Make that page public, or remove the link.'],
  'site/unused-media': ['warning', 'Use the file, or delete it.'],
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
  'seo/title': ['error', 'Give the page a title of up to 60 characters.'],
  'seo/description': ['warning', 'Give the page a description of up to 160 characters.'],
  'seo/canonical': ['warning', 'Add <link rel="canonical"> to the head.'],
  'seo/lang': ['warning', 'Add lang to <html>.'],
  'seo/og': ['warning', 'Add the <meta property> tag to the head.'],
  'seo/og-image': ['warning', 'Add <meta property="og:image"> with a full https URL.'],
  'seo/broken-link': ['warning', 'Correct or remove the link.'],
  'seo/duplicate-meta': ['warning', 'Give each page its own.'],
  'perf/image-dims': ['warning', 'Add width and height, so that the layout does not shift.'],
  'perf/js-budget': ['warning', 'Make components static, or raise checks.budget.js.'],
  'perf/hydration-budget': ['warning', 'Make components static, or raise checks.budget.hydration.'],
  'perf/route-budget': ['warning', 'Ship less, or raise checks.budget.route.'],
} as const satisfies Record<string, [Severity, string]>;

export type RuleId = keyof typeof RULES;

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
}

const LONGEST_QUOTE = 80;
const MOST_SUGGESTIONS = 50;

/** Makes "Did you mean" hints. Each reads all candidates, so only the first faults of a check get one. */
export function suggester(): (wanted: string, candidates: Iterable<string>) => string | undefined {
  let given = 0;
  return (wanted, candidates) =>
    (++given <= MOST_SUGGESTIONS && didYouMean(wanted, candidates).trim()) || undefined;
}

/** Text of the site, on one short line. */
export function quoted(text: string): string {
  const line = text
    .slice(0, LONGEST_QUOTE * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return `"${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}"`;
}
