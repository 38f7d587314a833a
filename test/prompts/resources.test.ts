import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { type Agent, startAgent } from '../support/agent.js';
import { scratchFolder } from '../support/scratch.js';

const SCHEMA = 'automad://themes/{+slug}/schema';
const PAGE = 'automad://page/{+url}';

let agent: Agent;
beforeAll(async () => {
  agent = await startAgent({ dir: copyExampleSite(scratchFolder()) });
});
afterAll(() => agent.close());

const read = async (uri: string, by = agent) =>
  ((await by.client.readResource({ uri })).contents[0] as any).text;

async function complete(owner: string, name: string, value: string, by = agent) {
  const ref = owner.includes('://')
    ? { type: 'ref/resource', uri: owner }
    : { type: 'ref/prompt', name: owner };
  return (await by.client.complete({ ref: ref as any, argument: { name, value } })).completion.values;
}

describe('resources', () => {
  it('are listed', async () => {
    const { resources } = await agent.client.listResources();
    const { resourceTemplates } = await agent.client.listResourceTemplates();
    expect(resources.map(({ uri }) => uri)).toEqual([
      'automad://themes',
      'automad://docs',
      'ui://sitewright/picker.html',
      'ui://sitewright/review.html',
    ]);
    expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toEqual([
      SCHEMA,
      'automad://docs/{slug}',
      PAGE,
    ]);
  });

  it.each([
    ['automad://themes', 'theme.list', {}],
    ['automad://themes/starter/schema', 'theme.schema', { theme: 'sitewright/starter' }],
    ['automad://themes/sitewright/starter/schema', 'theme.schema', { theme: 'sitewright/starter' }],
    ['automad://themes/sitewright%2Fstarter/schema', 'theme.schema', { theme: 'sitewright/starter' }],
    ['automad://docs', 'docs.list', {}],
    ['automad://page/', 'pages.get', { url: '/' }],
    ['automad://page/plants/herbs', 'pages.get', { url: '/plants/herbs' }],
    ['automad://page//plants/herbs', 'pages.get', { url: '/plants/herbs' }],
  ])('%s is what %s gives', async (uri, tool, args) => {
    expect(JSON.parse(await read(uri))).toEqual(await agent.call(tool, args));
  });

  it('serve a docs page as Markdown', async () => {
    expect(await read('automad://docs/pipes')).toBe((await agent.call('docs.get', { slug: 'pipes' })).body);
  });

  it('show a change at once', async () => {
    await read('automad://page/about');
    await agent.call('pages.update', { url: '/about', fields: { summary: 'Now with bees.' } });
    expect(await read('automad://page/about')).toContain('Now with bees.');
  });

  it.each([
    ['automad://docs/pipe', 'pipes'],
    ['automad://page/abuot', '/about'],
    ['automad://themes/sitewright/startr/schema', 'sitewright/starter'],
  ])('answer %s with the name that was meant', async (uri, meant) => {
    await expect(read(uri)).rejects.toThrow(new RegExp(`NOT_FOUND.*Did you mean ${meant}`));
  });
});

describe('completions', () => {
  it('offer themes, docs pages and page URLs', async () => {
    expect(await complete(SCHEMA, 'slug', 'sta')).toEqual(['sitewright/starter']);
    expect(await complete('analyze_theme', 'theme', '')).toEqual(['sitewright/starter']);
    expect(await complete('automad://docs/{slug}', 'slug', 'theme')).toEqual(['theme-json', 'themes']);
    expect(await complete(PAGE, 'url', 'plants/')).toEqual(['/plants/houseplants', '/plants/herbs']);
    expect(await complete('create_blog_post', 'parent', '/bl')).toContain('/blog');
  });

  it('and docs work without a site', async () => {
    const offline = await startAgent({ env: { AUTOMAD_MODE: 'docs' } });
    expect(await complete('find_docs', 'topic', 'nav', offline)).toEqual(['navigation']);
    expect(await complete(PAGE, 'url', '', offline)).toEqual([]);
    expect(await read('automad://docs/navigation', offline)).toContain('navTree');
    await expect(read('automad://page/about', offline)).rejects.toThrow('UNSUPPORTED');
    await offline.close();
  });
});
