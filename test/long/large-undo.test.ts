import { describe, expect, it, onTestFinished } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { snapshotOf } from '../support/site-snapshot.js';

describe('the undo of a large change in a folder', () => {
  it('moves a long section back to where its redirects were, and can be undone itself', async () => {
    const names = Array.from({ length: 60 }, (_none, at) => `post-${at}`);
    const link = { intro: '<a href="/blog/post-0">First</a>' };
    const dir = fixtureSite(
      Object.fromEntries(names.map((name) => [`pages/blog/${name}/data`, pageFile(name, name, link)])),
    );
    const agent = await startAgent({ dir, env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
    onTestFinished(() => agent.close());
    // An undo leaves an empty list of components where there was no file.
    const pages = () => snapshotOf(dir).slice(0, -1);
    const before = pages();
    await agent.call('site.add_language', { language: 'de' });
    const after = pages();
    const { change_id } = await agent.call('site.undo');
    expect(pages()).toEqual(before);
    await agent.call('site.undo', { change_id });
    expect(pages()).toEqual(after);
  });
});
