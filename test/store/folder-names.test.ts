import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { copyInstall, installsOrMissing, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';

const NAMES = [
  ...['Über uns', 'Café'].flatMap((name) => [name.normalize('NFC'), name.normalize('NFD')]),
  'من نحن',
  'درباره ما',
  'О компании',
  'Σχετικά',
  'हमारे बारे में',
  '关于我们',
  'Tiếng Việt',
  'İletişim',
  'Łódź ąę',
  'First',
  'first-1',
  'R&D',
  'a<b',
  'v1.2',
  'x'.repeat(120),
  'old [2020]',
];
const IGNORED = {
  latin: ['UTF-8', Buffer.from(pageFile('latin', 'Café'), 'latin1')],
  marked: ['byte-order mark', Buffer.from(`\uFEFF${pageFile('marked', 'Marked')}`)],
} as const;
const FILES = {
  ...Object.fromEntries(NAMES.map((name, at) => [`pages/blog/${name}/data`, pageFile(name, `Odd ${at}`)])),
  ...Object.fromEntries(Object.entries(IGNORED).map(([name, [, bytes]]) => [`pages/${name}/data`, bytes])),
  'pages/blog/index': '["First"]',
  'pages/blog/old [2020]/child/data': pageFile('child', 'Child'),
};

function linkIn(root: string) {
  symlinkSync(scratchFolder({ data: pageFile('linked', 'Linked') }), join(root, 'pages/linked'));
  return root;
}

describe.skipIf(process.platform !== 'linux')('unusual folders and files', () => {
  it.skipIf(!newestInstall).each(installsOrMissing)(
    'get the URLs that Automad $version gives them',
    async (install) => {
      const root = linkIn(copyInstall(install, fixtureSite(FILES)));
      // Automad may read the temporary folder too, in which all of a test's files lie.
      const automad = await serveAutomad(root, { phpArguments: ['-d', `sys_temp_dir=${scratchFolder()}`] });
      const { html } = await automad
        .visit('/_api/public/pagelist?fields=title&excludeHidden=0')
        .finally(() => automad.close());
      const served = Object.entries<any>(JSON.parse(html).data).map(([url, { title }]) => [url, title]);
      const agent = await startAgent({ dir: root });
      const { pages } = await agent.call('pages.list');
      const listed = pages
        .filter(({ url }: any) => !url.startsWith('/team'))
        .map(({ url, title }: any) => [url, title]);
      expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(served));
      expect(served.length).toBeGreaterThan(NAMES.length);
      for (const [url, title] of served) expect((await agent.call('pages.get', { url })).title).toBe(title);
    },
  );

  it('are refused with the cause where Automad ignores them, and stay as they are', async () => {
    const root = linkIn(fixtureSite(FILES));
    const agent = await startAgent({ dir: root });
    const update = async (url: string) => (await agent.fail('pages.update', { url, tags: ['a'] })).message;
    for (const [name, [cause, bytes]] of Object.entries(IGNORED)) {
      expect(await update(`/${name}`)).toContain(cause);
      expect(readFileSync(join(root, `pages/${name}/data`))).toEqual(bytes);
    }
    expect(await update('/linked')).toContain('linked in from outside');
    expect(await update('/blog/old-2020/child')).toContain('square brackets');
  });

  it('keep a caption that is not in UTF-8, and a relative link that a move would break', async () => {
    const caption = Buffer.from('Café', 'latin1');
    const root = fixtureSite({ 'pages/about/a.pdf': 'PDF', 'pages/about/a.pdf.caption': caption });
    symlinkSync('blog/first', join(root, 'pages/alias'));
    const agent = await startAgent({ dir: root, env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
    const rename = { url: '/about', filename: 'a.pdf', new_name: 'b.pdf' };
    expect((await agent.fail('media.rename', rename)).message).toContain('not in UTF-8');
    expect((await agent.call('media.list', { url: '/about' })).files).toHaveLength(1);
    expect(readFileSync(join(root, 'pages/about/a.pdf.caption'))).toEqual(caption);
    expect((await agent.fail('pages.delete', { url: '/alias' })).message).toContain('relative link');
  });
});
