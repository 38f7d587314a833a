import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/common/package.js';
import { pageFile, paragraphs, publishedFile } from '../test/support/fixture-site.js';
import { scratchFolder, writeFiles } from '../test/support/scratch.js';

const PAGES_PER_SECTION = 50;
const BLOCKS_PER_PAGE = 20;
const WORDS =
  'garden light water soil season leaf root spring shade window grow plant care morning week small green warm'.split(
    ' ',
  );
export const THEME = 'sitewright/starter';
/** On three pages of any site. */
export const RARE_WORD = 'quince';

export function generatedUrl(number: number): string {
  const section = `/section-${Math.floor(number / PAGES_PER_SECTION)}`;
  return number % PAGES_PER_SECTION === 0 ? section : `${section}/page-${number}`;
}

function sentence(seed: number): string {
  return `${Array.from({ length: 24 }, (_word, index) => WORDS[(seed * 31 + index * index * 7 + index) % WORDS.length]).join(' ')}.`;
}

/** The content of a site with a home page and `count` more of twenty blocks each, in sections of fifty. */
export function generateAutomadSite(count: number): string {
  const root = scratchFolder({
    'shared/data': publishedFile({ sitename: 'Benchmark', theme: THEME }),
    'pages/data': pageFile('', 'Home'),
  });
  cpSync(packagePath('starter'), join(root, 'packages', THEME), { recursive: true });
  for (let number = 0; number < count; number++) {
    const url = generatedUrl(number);
    const texts = Array.from({ length: BLOCKS_PER_PAGE }, (_block, index) => sentence(number + index));
    texts[0] = `Marker ${number}: ${number >= 1 && number <= 3 ? RARE_WORD : 'apple'}.`;
    const fields = {
      '+main': paragraphs(...texts),
      summary: `Summary of page ${number}`,
      tags: WORDS[number % 5],
    };
    writeFiles(root, {
      [`pages${url}/data`]: pageFile(url.slice(url.lastIndexOf('/') + 1), `Page ${number}`, fields),
    });
  }
  return root;
}
