import { beforeEach, describe, expect, it } from 'vitest';
import { source, useMediaSite } from '../media/support.js';
import { addManyPages, paragraphs } from '../support/fixture-site.js';
import { realTargets, standInTargets } from '../support/sites.js';

const URL = '/section-000/page-00007';
const [PAGE, LIST, SEARCH, FILES] = [
  'page/data',
  'public/pagelist',
  'search/search-replace',
  'file-collection/list',
];
const SITE_WIDE = ['shared/data', 'component/data'];
/** Automad's search, and the rendered fields for the links that it does not see. */
const FINDING_LINKS = [SEARCH, LIST, ...SITE_WIDE];

describe.each([standInTargets[1]!, ...realTargets])('requests to $name', (target) => {
  const t = useMediaSite(target, { env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
  /** Each list is one phase of the work. The requests of one round trip arrive in any order. */
  const expectRoutes = async (name: string, args: object, ...expected: string[][]) => {
    t.site.proxy.routes.length = 0;
    await t.agent.call(name, args);
    expect(t.site.proxy.routes.toSorted()).toEqual(expected.flat().toSorted());
  };

  beforeEach(async () => {
    addManyPages(t.site.root, 40, (index) => ({ '+main': paragraphs(index === 3 ? 'Quince jam' : 'Apple') }));
    t.site.dropCache();
    await t.agent.call('site.info');
  });

  it('reads each thing once to search', async () => {
    for (const query of ['quince', 'quince jam'])
      await expectRoutes('site.search', { query }, [SEARCH, PAGE, ...SITE_WIDE]);
  });

  it('reads a page that it expects to match beside the search, and shows it as it is now', async () => {
    await t.agent.call('site.search', { query: 'quince' });
    t.site.editAsColleague('/section-000/page-00003', 'draft', { '+main': paragraphs('No', 'Quince jam!') });
    const pageAsked = new Promise<void>((resolve) =>
      t.site.proxy.inject(
        ({ route }) => (route === PAGE && resolve(), false),
        () => {},
      ),
    );
    t.site.proxy.inject(SEARCH, async ({ forward, response }) => {
      await pageAsked;
      response.end((await forward()).bytes);
    });
    expect((await t.agent.call('site.search', { query: 'jam' })).results).toMatchObject([
      { state: 'draft', hits: [{ block_id: 'p2', context: 'Quince jam!' }] },
    ]);
  });

  it('moves a page', async () => {
    const parents = [PAGE, PAGE];
    const readBack = [LIST, 'shared/get-publication-state'];
    await expectRoutes(
      'pages.move',
      { url: URL, target_url: '/about' },
      [LIST, PAGE, ...FINDING_LINKS, ...parents],
      [SEARCH, 'page/move', ...readBack],
    );
    expect(t.site.stored('/about/page-00007').published.title).toBe('Page 7');
  });

  it('deletes a page, and restores it to its place', async () => {
    const urls = async () => (await t.agent.call('pages.list')).pages.map(({ url }: any) => url);
    const before = await urls();
    await expectRoutes(
      'pages.delete',
      { url: URL },
      [LIST, PAGE, ...FINDING_LINKS, PAGE, FILES],
      [PAGE, 'page-trash/list', 'page/delete'],
    );
    await expectRoutes(
      'pages.trash_restore',
      { url: URL },
      ['page-trash/list', LIST],
      ['page-trash/restore', LIST, PAGE],
      [SEARCH, 'page/move', LIST, PAGE, 'page/update-index'],
    );
    expect(await urls()).toEqual(before);
  });

  it('renames a file', async () => {
    await t.agent.call('media.upload', { url: URL, source: source('hall.png') });
    await expectRoutes(
      'media.rename',
      { url: URL, filename: 'hall.png', new_name: 'room.png' },
      [FILES, `/pages${URL}/hall.png`, LIST, ...FINDING_LINKS],
      [FILES, 'file-collection/upload', FILES, `/pages${URL}/room.png`],
      // A look just before the deletion, whose own reply lists what is left.
      [FILES, FILES],
    );
  });

  it('lists the private pages too when the login has ended since the last call', async () => {
    t.site.editAsColleague(URL, 'published', { private: true });
    await t.agent.call('pages.list');
    // The list answers as it would to a visitor. Only the read beside it tells why.
    t.site.proxy.inject(LIST, ({ response }) => response.end('{"code":200,"data":{"/":{"title":"Home"}}}'));
    t.site.proxy.inject(PAGE, ({ response }) => response.end('{"code":200,"data":{"message":"No session"}}'));
    await t.agent.call('pages.move', { url: URL, target_url: '/about' });
    expect(t.site.stored('/about/page-00007').published.private).toBe(true);
  });
});
