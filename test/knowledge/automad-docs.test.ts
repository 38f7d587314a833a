import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import labelled from './automad-questions.json' with { type: 'json' };

let agent: Agent;
beforeAll(async () => {
  agent = await startAgent({ env: { AUTOMAD_MODE: 'docs' } });
});
afterAll(() => agent.close());

describe('automad_docs', () => {
  it('lists its pages, and gets each of them', async () => {
    const { pages } = await agent.call('docs.list');
    expect(pages.length).toBeGreaterThanOrEqual(20);
    expect(pages.map((page: any) => page.slug)).toEqual(
      expect.arrayContaining(
        'template-syntax control-structures navigation i18n blocks theme-json headless getting-started'.split(' '),
      ),
    );
    for (const listed of pages) {
      const { body, ...about } = await agent.call('docs.get', { slug: listed.slug });
      expect(about).toEqual(listed);
      expect(about.tags.length).toBeGreaterThan(0);
      expect(body.split('\n')[0]).toBe(`# ${listed.title}`);
    }
  });

  it('refers only to pages and tool actions that exist', async () => {
    const slugs = (await agent.call('docs.list')).pages.map((page: any) => page.slug);
    const { tools } = await agent.client.listTools();
    const actions = tools.flatMap(({ name, inputSchema }: any) =>
      (inputSchema.properties.action?.enum ?? []).map((action: string) => `${name} ${action}`),
    );
    for (const slug of slugs) {
      const { body } = await agent.call('docs.get', { slug });
      for (const [, other] of body.matchAll(/\bsee `([a-z0-9-]+)`/gi)) expect(slugs).toContain(other);
      for (const [, tool, action] of body.matchAll(/`(automad_\w+)` `([\w.]+)`/g)) {
        expect(actions).toContain(`${tool} ${action}`);
      }
    }
  });

  it('has the right page in the top three for 90% of the model-labelled questions', async () => {
    const missed = [];
    for (const [query, slug] of labelled.questions) {
      const { results } = await agent.call('docs.search', { query, limit: 3 });
      if (!results.some((result: any) => result.slug === slug)) missed.push(query);
    }
    expect(labelled.questions).toHaveLength(40);
    expect(missed.length, missed.join('\n')).toBeLessThanOrEqual(4);
  });

  it.each([
    ['how do I undo a change', 'sitewright'],
    ['preview a change before it is made', 'sitewright'],
    ['what is a confirm token', 'sitewright'],
    ['upload a photo from the chat', 'sitewright'],
    ['what do the lines with two colons mean', 'markers'],
    ['add a button to a page', 'markers'],
    ['list only future events', 'recipe-events'],
    ['hide posts whose date has passed', 'recipe-events'],
  ])('answers "%s" with %s', async (query, slug) => {
    const { results } = await agent.call('docs.search', { query, limit: 2 });
    expect(results.map((result: any) => result.slug)).toContain(slug);
  });

  it('shows the passage that matched', async () => {
    const { results } = await agent.call('docs.search', { query: 'elseif' });
    expect(results[0]).toMatchObject({ slug: 'control-structures' });
    expect(results[0].snippet).toContain('There is no elseif: nest a second if');
  });

  it('says what to do when nothing fits', async () => {
    expect(await agent.call('docs.search', { query: 'zzzzqq' })).toMatchObject({
      results: [],
      note: expect.stringContaining('list'),
    });
    expect(await agent.fail('docs.get', { slug: 'theme.json' })).toEqual({
      code: 'NOT_FOUND',
      message: expect.stringContaining('Did you mean theme-json?'),
    });
  });
});
