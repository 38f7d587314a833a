import fc from 'fast-check';
import { paragraphs } from '../support/fixture-site.js';

const SEQUENCES = Number(process.env.MODEL_SEQUENCES ?? (process.env.TEST_THOROUGH ? 2 : 1));
export const LENGTH = 60;
const TITLES = ['Alpha', 'Beta', 'Über uns', 'Feed', 'About', 'Q & A'];

/** An action with numbers in place of pages, so that it fits whatever the site has become. */
const move = fc.record({
  kind: fc.nat(16),
  a: fc.nat(999),
  b: fc.nat(999),
  flag: fc.constantFrom(undefined, undefined, true, false),
});

export function sequences() {
  return fc
    .sample(fc.array(move, { minLength: LENGTH, maxLength: LENGTH }), SEQUENCES)
    .map((moves) => [moves] as const);
}

/** Real links beside what only looks like one. */
function contentAbout(url: string, number: number) {
  const extras = [
    [],
    [{ id: 'code', type: 'code', data: { code: `curl ${url}/x` }, tunes: [] }],
    [{ id: 'button', type: 'buttons', data: { primaryText: 'Go', primaryLink: url }, tunes: [] }],
    paragraphs('', `Type ${url} or <a href="..${url}">go up</a>`).blocks.slice(1),
  ];
  return {
    '+main': {
      blocks: [...paragraphs(`See <a href="${url}">page ${number}</a>`).blocks, ...extras[number % 4]!],
    },
  };
}

/** Now and then, the undo of any earlier change. */
export function undoFor({ a, b }: any, changes: number): [string, object] | undefined {
  return changes > 0 && (a + b) % 4 === 0
    ? ['site.undo', { change_id: `c${Math.max(1, changes - (b % 6))}` }]
    : undefined;
}

export function callFor({ kind, a, b, flag }: any, urls: string[]): [string, object] {
  const [url, other] = [urls[a % urls.length], urls[b % urls.length]];
  const title = TITLES[b % TITLES.length];
  const link = contentAbout(other!, a);
  const calls: [string, object][] = [
    [
      'pages.create',
      { target_url: url, title, date: '2027-01-01', template: 'page', fields: link, publish: flag },
    ],
    ['pages.create', { target_url: url, title, date: '2027-01-01', tags: ['new'], template: 'post' }],
    ['pages.update', { url, fields: link, publish: flag }],
    ['pages.update', { url, fields: { intro: b % 3 ? `Intro ${b}` : '' }, publish: flag }],
    ['pages.update', { url, title, publish: flag }],
    ['pages.update', { url, hidden: flag ?? true, tags: [`t${b % 3}`] }],
    ['pages.publish', { url }],
    ['pages.discard_draft', { url }],
    ['pages.move', { url, target_url: other }],
    ['pages.move', { url, position: (b % 3) + 1 }],
    ['pages.duplicate', { url }],
    ['pages.delete', { url: urls.at(-1 - (a % 3)) }],
    [
      'pages.batch_update',
      {
        items: [
          { url, tags: ['batch'] },
          { url: other, title },
        ],
      },
    ],
    ['pages.update', { url: urls[1 + (a % (urls.length - 1))], private: true }],
    ['pages.update', { url, private: false, publish: flag }],
    ['pages.update', { url, slug: `page-${b % 5}` }],
    ['shared.set', { fields: { sitename: `Site ${b}` }, publish: flag }],
  ];
  return calls[kind]!;
}
