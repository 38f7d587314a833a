import { describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { folderTarget, useSite } from '../support/sites.js';
import { inOtherWords } from './support.js';

const language = 'de';

describe('translating the example site with the default arguments', () => {
  const t = useSite(folderTarget, {}, () => copyExampleSite(scratchFolder()));

  it('takes four calls, and under 30% more characters than its text', async () => {
    let [calls, characters] = [0, 0];
    async function call(action: string, args: object): Promise<any> {
      const reply = await t.agent.call(action, args);
      calls++;
      characters += JSON.stringify({ action, ...args }).length + JSON.stringify(reply).length;
      return reply.confirmToken ? call(action, { ...args, confirm_token: reply.confirmToken }) : reply;
    }
    await call('site.add_language', { language });
    const passages = inOtherWords((await call('site.translations', { language })).passages);
    const reply = await call('site.translate', { language, passages, publish: true });
    expect(reply).toMatchObject({ ok: true, remaining: 0, pages_published: 14 });
    expect(t.site.stored('/de/about').published.title).toBe('BCPVU');
    expect(calls).toBe(4);
    expect(characters / (2 * Object.values(passages).join('').replaceAll('\n', '').length)).toBeLessThan(1.3);
  });
});

describe.runIf(process.env.TEST_THOROUGH)('a translation', () => {
  const lines = ['One here', 'Two there', 'Three now', 'Four then', 'Five soon'];
  const t = useSite(folderTarget, {}, () =>
    fixtureSite({ 'pages/about/data': pageFile('about', 'About', { '+main': paragraphs(...lines) }) }),
  );

  it('loses nothing by its new words, but asks when most blocks go', async () => {
    const { agent, site } = t;
    await agent.confirm('shared.set', { fields: { '+footer': lines.join('\n\n') } });
    await agent.confirm('site.add_language', { language });
    const passages = inOtherWords((await agent.call('site.translations', { language })).passages);
    expect((await agent.call('site.translate', { language, passages, publish: true })).ok).toBe(true);
    const rewrite = { url: '/de/about', fields: { '+main': lines.join('\n\n') } };
    expect((await agent.call('pages.update', rewrite)).reason).toContain('loses 5 of its 5 blocks');

    const blocks = site.stored('/en/about').published['+main'].blocks.slice(0, 1);
    site.editAsColleague('/en/about', 'published', { '+main': { blocks } });
    expect((await agent.call('site.translate', { language })).reason).toContain('loses 4 of its 5 blocks');
  });
});
