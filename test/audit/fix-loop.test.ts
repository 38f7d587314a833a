import { expect, onTestFinished, test } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import { copyInstall, newestInstall } from '../support/real-automad.js';
import { faultySite, PLANTED, template } from './faulty-site.js';

/** Repairs a finding from nothing but the place that it names. */
async function repair(agent: Agent, { rule, url, document, field, block_id, theme, file, line }: any) {
  if (theme) {
    const lines = (await agent.call('theme.read', { theme, path: file })).content.split('\n');
    const content = line ? lines.with(line - 1, '').join('\n') : template();
    return agent.confirm('theme.write', { theme, path: file, content });
  }
  if (rule === 'site/unused-media') return agent.confirm('media.delete', { url, filename: file });
  if (rule === 'site/waiting-draft') return agent.confirm('pages.publish', { url });
  if (rule === 'site/missing-template') return agent.confirm('pages.update', { url, template: 'page' });
  if (document) return agent.confirm('shared.set', { fields: { [field]: 'Footer' } });
  if (block_id) return agent.confirm('pages.edit', { url, field, block_id, replace: '' });
  return agent.confirm('pages.update', { url, fields: { [field]: field === 'url' ? '/' : `On ${url}` } });
}

test.skipIf(!newestInstall)('a faulty site is made clean with the tools alone', async () => {
  const agent = await startAgent({ dir: copyInstall(newestInstall!, faultySite()) });
  onTestFinished(() => agent.close());
  const left: number[] = [];
  for (const _round of [1, 2, 3]) {
    const { findings } = await agent.call('site.check');
    left.push(findings.length);
    for (const finding of findings) await repair(agent, finding);
  }
  // Removing two faulty images leaves their files unused.
  expect(left).toEqual([Object.keys(PLANTED).length, 2, 0]);
});
