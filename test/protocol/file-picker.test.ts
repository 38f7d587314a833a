import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { png } from '../media/support.js';
import { hasBrowser, showView } from '../support/app-host.js';
import { agentFor, folderSite, liveSite, PATIENTLY } from './connect.js';

const file = (name: string, buffer: Buffer = png()) => ({ name, mimeType: 'image/png', buffer });

it('the file picker gets its data in a stage too, where no model sees it', async () => {
  const agent = await agentFor({ ...folderSite(), env: { AUTOMAD_WRITE_MODE: 'staged' } });
  const { content, _meta } = await agent.raw('automad_pick_files', { url: '/about' });

  expect(_meta['sitewright/view']).toMatchObject({ url: '/about', types: expect.arrayContaining(['jpg']) });
  expect(content[0].text).not.toContain('jpg');
});

describe.runIf(hasBrowser)('the file picker, in Chromium', () => {
  it('uploads to the page as an ordinary change, says what failed, and tells the model', async () => {
    const { dir } = folderSite();
    const agent = await agentFor({ dir });
    const { view, resource, messages, context } = await showView(agent, 'automad_pick_files', {
      url: '/about',
    });
    await view.getByText('files for /about').waitFor();
    await view.locator('input').setInputFiles([file('<b>x.php'), file('Café Front.png')]);
    await vi.waitUntil(() => messages.length > 0, PATIENTLY);

    expect(resource.mimeType).toBe('text/html;profile=mcp-app');
    expect(readFileSync(join(dir, 'pages/about/cafe-front.png'))).toEqual(png());
    expect(await view.locator('li').allInnerTexts()).toEqual([
      expect.stringMatching(/^<b>x.php failed\. .*php/),
      expect.stringContaining('Uploaded /pages/about/cafe-front.png'),
    ]);
    expect(messages).toEqual(['I uploaded /pages/about/cafe-front.png.']);
    const [{ change_id, markdown }] = JSON.parse(context[0]!).uploaded;
    expect(markdown).toContain('](/pages/about/cafe-front.png)');
    await agent.confirm('site.undo', { change_id });
    expect(existsSync(join(dir, 'pages/about/cafe-front.png'))).toBe(false);
  });

  it.runIf(process.env.TEST_THOROUGH)(
    'asks about a name that is taken, and waits for a slow upload',
    async () => {
      // The stand-in serves no files, so the journal gets no copy, and a replacement asks.
      const { root: dir, env } = await liveSite();
      const agent = await agentFor({ env: { ...env, SITEWRIGHT_REPLY_WITHIN_MS: '1' } });
      const { view, calls } = await showView(agent, 'automad_pick_files');
      const shades = () =>
        readdirSync(join(dir, 'shared'))
          .filter((name) => name.startsWith('image'))
          .map((name) =>
            [1, 2, 3, 4].find((shade) => png(shade).equals(readFileSync(join(dir, 'shared', name)))),
          );
      await view.getByText('files for the whole site').waitFor();
      await view.locator('input').setInputFiles([1, 2, 3, 4].map((shade) => file('image.png', png(shade))));
      for (const name of ['Skip', 'Keep both']) await view.getByRole('button', { name }).click();
      await view.getByRole('button', { name: 'Replace' }).waitFor();
      expect(shades()).toEqual([3, 1]);
      await view.getByRole('button', { name: 'Replace' }).click();
      await view.getByRole('button', { name: 'Apply' }).click();
      await view.locator('li').nth(3).getByText('Uploaded').waitFor();

      expect(shades()).toEqual([3, 4]);
      expect(calls.map((call) => call.arguments.action)).toContain('site.wait');
    },
  );
});
