import { expect, it } from 'vitest';
import { planRedirects } from '../../src/automad/features/redirects/plan-redirects.js';

const page = (url: string, more = {}) => ({ url, path: `${url}/`, live: true, template: 'page', ...more });
const pages = [
  page('/'),
  page('/blog'),
  page('/blog/post'),
  page('/old', { redirect: '/blog/post' }),
  page('/team', { live: false }),
];
const site: any = {
  backend: {
    can: { keepFolderNames: false },
    listPages: async () => pages,
    addresses: async () => ({ fileTypes: ['jpg'] }),
    facts: async () => ({}),
    takenNames: async () => ['feed', 'data'],
  },
};
const plan = (pairs: string[][]) =>
  planRedirects(
    site,
    pairs.map(([from, to]) => ({ from: from!, to: to! })),
  );

it('makes the parents of an address, and leads past other redirects', async () => {
  const { steps } = await plan([
    ['/2020/05/post/', '/old'],
    ['/a', '/2020/05/post'],
    ['/old', '/blog/post'],
  ]);
  expect(steps.map(({ place, versions }: any) => [place.parent, place.name, versions.published.url])).toEqual(
    [
      ['/', '2020', '/blog'],
      ['/2020', '05', '/blog'],
      ['/2020/05', 'post', '/blog/post'],
      ['/', 'a', '/blog/post'],
    ],
  );
});

it('tells what only a web server can redirect from what nothing should', async () => {
  const addresses = [
    '/?p=3',
    '/uploads/a.jpg',
    '/Post',
    '/caf%C3%A9',
    '/feed',
    '/x/data',
    '/team/x',
    '/../x',
  ];
  const wrong = [
    ['/a', '/b'],
    ['/b', '/a'],
    ['/staff', '/team'],
    ['/blog', '/blog/post'],
  ];
  const { steps, unserved, skipped } = await plan([...addresses.map((from) => [from, '/blog']), ...wrong]);
  expect(steps).toEqual([]);
  expect(unserved.map(({ from }) => from)).toEqual(addresses);
  expect(skipped.map(({ from, to }) => [from, to])).toEqual(wrong);
});
