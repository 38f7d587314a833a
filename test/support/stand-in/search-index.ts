import { escapeHtml } from './block-html.js';
import { mapBlockTexts } from './block-texts.js';
import { asText } from './data-file.js';
import type { Disk } from './disk.js';

const IGNORED_PREFIX = /^(:|date|checkbox|tags|color)/;
const IGNORED = new Set([
  ...'hidden private template theme syntaxTheme url'.split(' '),
  ...'CSS HTMLBodyEnd HTMLHead JSBodyEnd JSHead'.split(' ').map((name) => `custom${name}`),
  ...'Accept Decline Revoke Text Tooltip ColorBackground ColorBorder ColorText'
    .split(' ')
    .map((name) => `customConsent${name}`),
  ...'Text ColorBackground ColorText'.split(' ').map((name) => `customConsentPlaceholder${name}`),
  ...'ColorBackground ColorText'.split(' ').map((name) => `customOpenGraphImage${name}`),
]);

export const quoted = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The text of an embedded component counts as that of the page. */
function textOfBlocks(blocks: any[], components: any[]): string {
  const texts: string[] = [];
  mapBlockTexts(blocks, {
    text: (text) => (texts.push(text), text),
    component: (id) =>
      void texts.push(textOfBlocks(components.find((other) => other.id === id)?.blocks ?? [], components)),
  });
  return texts.join(' ').replace(/[ \t-\r]+/g, ' ');
}

/** The searchable text of the shared data and of each page, as an editor sees them: a draft hides the rest. */
export function searchIndex(disk: Disk) {
  const components = disk.shared('components').current?.components ?? [];
  const shared = { url: null, path: null, fields: disk.shared('data').current ?? {} };
  return [shared, ...disk.tree.all()].map(({ url, path, fields }) => ({
    url,
    path,
    texts: Object.entries<any>(fields)
      .filter(([field]) => !IGNORED_PREFIX.test(field) && !IGNORED.has(field))
      .map(([field, value]) => ({
        field,
        text: field.startsWith('+') ? textOfBlocks(value.blocks, components) : asText(value),
      })),
  }));
}

/** Automad sees a match only with white space, or the end of a line, within 50 characters on both sides. */
export function search(index: ReturnType<typeof searchIndex>, given: string, isCaseSensitive = false) {
  // JavaScript has no such verb. Ahead of a branch that never matches, it only saves time.
  const source = given.replace('(*THEN)(?!)', '(?!)');
  const flags = isCaseSensitive ? 'gms' : 'gims';
  const pattern = new RegExp(source, flags);
  const withContext = new RegExp(`(?:^|\\s).{0,50}${source}.{0,50}(?:\\s|$)`, flags);
  const marked = (passage: string) =>
    escapeHtml(passage).replace(pattern, '<mark>$&</mark>').trim().replace(/\s+/g, ' ');
  return index.flatMap(({ url, path, texts }) => {
    const fieldResultsArray = texts.flatMap(({ field, text }) => {
      const passages = text.match(withContext);
      if (!passages) return [];
      const matches = passages.flatMap((passage) => passage.match(pattern) ?? []);
      return { field, matches, context: passages.map(marked).join(' ... ') };
    });
    const count = fieldResultsArray.flatMap(({ matches }) => matches).length;
    return fieldResultsArray.length > 0 ? { url, path, count, fieldResultsArray } : [];
  });
}
