import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { packagePath } from '../src/common/package.js';
import { pageFile, publishedFile } from '../test/support/fixture-site.js';
import { writeFiles } from '../test/support/scratch.js';
import { generateAutomadSite, generatedUrl, RARE_WORD } from './automad-site.js';
import { Chance } from './chance.js';

/** So many pages keep the addresses of `generatedUrl`, and are public, so that a script can name them. */
const KNOWN_PAGES = 8;
const DEEPEST = 9;
const COMPONENTS = ['hours', 'newsletter', 'sponsors', 'address'];
const TAGS = ['News', 'Événements', ...Array.from({ length: 60 }, (_none, at) => `Topic ${at}`)].toSpliced(
  30,
  0,
  'garden',
);
const PHOTO = readFileSync(packagePath('examples/automad-site/pages/shelf.jpg'));

type Block = [type: string, data: object];

function stored(blocks: Block[]): { blocks: object[] } {
  return { blocks: blocks.map(([type, data], at) => ({ id: `b${at}`, type, data, tunes: [] })) };
}

/** Some pages have hundreds of children, and some chains are long. */
function growTree(chance: Chance, count: number): string[] {
  const urls = Array.from({ length: KNOWN_PAGES }, (_none, number) => generatedUrl(number));
  const parents = [''];
  while (urls.length < count) {
    const parent = chance.happens(0.7) ? (chance.popular(parents.slice(1)) ?? '') : chance.any(parents);
    const url = `${parent}/${chance.name(urls.length)}`;
    urls.push(url);
    if (url.split('/').length <= DEEPEST && (parent === '' || chance.happens(0.2))) parents.push(url);
  }
  return urls;
}

function blockOf(chance: Chance, urls: string[], images: string[]): Block {
  const link = (): string =>
    `<a href="${chance.happens(0.5) ? chance.popular(urls) : chance.any(urls)}">${chance.words(1, 4)}</a>`;
  const text = (): string =>
    chance
      .several(
        6,
        () => `${chance.words(6, 30)} ${chance.happens(0.15) ? link() : `<b>${chance.words(1, 2)}</b>`}.`,
      )
      .join(' ');
  const kinds: [weight: number, make: () => Block][] = [
    [12, () => ['paragraph', { text: text() }]],
    [3, () => ['header', { text: chance.words(2, 7), level: 2 }]],
    [
      2,
      () => [
        'nestedList',
        { style: 'unordered', items: chance.several(8, () => ({ content: link(), items: [] })) },
      ],
    ],
    [2, () => ['image', { url: chance.any(images), alt: chance.words(2, 8) }]],
    [
      1,
      () => [
        'table',
        { withHeadings: true, content: chance.several(12, () => [chance.words(1, 3), chance.words(1, 6)]) },
      ],
    ],
    [1, () => ['quote', { text: text(), caption: chance.words(2, 3) }]],
    [1, () => ['component', { id: chance.popular(COMPONENTS) }]],
  ];
  return chance.any(kinds.flatMap(([weight, make]) => Array<() => Block>(weight).fill(make)))();
}

/**
 * A site as one grows over years: a deep and lopsided tree, pages of 1 to 80 blocks, links, images, tags,
 * components, accents, drafts and private pages.
 */
export function generateUnevenSite(count: number, seed: number): string {
  const chance = new Chance(seed);
  const root = generateAutomadSite(0);
  const urls = growTree(chance, count);
  const components = COMPONENTS.map((id) => ({
    id,
    name: id,
    ...stored([['paragraph', { text: chance.words(5, 30) }]]),
  }));
  writeFiles(root, { 'shared/components': publishedFile({ components }), 'shared/banner.jpg': PHOTO });
  for (const [number, url] of urls.entries()) {
    const isKnown = number < KNOWN_PAGES;
    const own = chance.happens(0.2) ? chance.several(6, (at) => `picture-${at}.jpg`) : [];
    const images = ['/shared/banner.jpg', ...own.map((name) => `/pages${url}/${name}`)];
    const blocks = chance.several(80, () => blockOf(chance, urls, images));
    if (isKnown)
      blocks.push(['paragraph', { text: `Marker: ${number >= 1 && number <= 3 ? RARE_WORD : 'apple'}.` }]);
    const file = JSON.parse(
      pageFile(posix.basename(url), isKnown ? `Page ${number}` : chance.words(2, 8), {
        '+main': stored(blocks),
        template: chance.any(['page', 'post']),
        summary: chance.words(8, 25),
        tags: [
          ...new Set([...chance.several(5, () => chance.popular(TAGS)), ...(number === 1 ? ['garden'] : [])]),
        ].join(', '),
        private: !isKnown && chance.happens(0.03),
      }),
    );
    if (!isKnown && chance.happens(0.05)) file.draft = { ...file.published, summary: chance.words(8, 25) };
    writeFiles(root, {
      [`pages${url}/data`]: JSON.stringify(file, null, 4),
      ...Object.fromEntries(own.map((name) => [`pages${url}/${name}`, PHOTO])),
    });
  }
  return root;
}
