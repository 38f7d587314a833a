import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dropCache } from '../../src/automad/backend/folder/cache.js';
import { startAgent } from '../support/agent.js';
import { copyInstall, type Install, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';

const PHOTO = fileURLToPath(new URL('../../examples/automad-site/pages/shelf.jpg', import.meta.url));
const LONG_PAGE = '/quick-start-guide/using-blocks';

/** Automad's own sample site, with its remote images made local, and a typo and a name to fix. */
export function sampleSite(install: Install) {
  const root = copyInstall(install);
  copyFileSync(PHOTO, join(root, 'shared/photo.jpg'));
  for (const folder of ['pages', 'shared']) {
    for (const name of readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) {
      if (!['data', 'components'].includes(basename(name))) continue;
      const file = join(root, folder, name);
      const local = readFileSync(file, 'utf8').replace(/https:[^"\\ ]+\.webp/g, '/shared/photo.jpg');
      writeFileSync(
        file,
        local
          .replace('building units', 'biulding units')
          .replaceAll('Automad ships', 'Acme Widgets ships')
          .replace('Automad is up', 'Acme <strong>Widgets</strong> is up'),
      );
    }
  }
  return root;
}

type Job = (tools: {
  call: (name: string, args?: object) => Promise<any>;
  page: (url: string) => Promise<string>;
  status: (url: string) => Promise<number>;
  root: string;
}) => Promise<void>;

/** What a web agency asks for. Each is judged by what a visitor receives. */
export const JOBS: Record<string, Job> = {
  'Understand the site': async ({ call }) => {
    const info = await call('site.info');
    const { pages } = await call('pages.list');
    assert.equal(pages.length, info.pages);
    assert.ok(info.templates.some((template: any) => template.name === 'page_sidebar'));
    assert.match(info.fields_of_all_templates, /\+main/);
  },
  'Start a blog with a photo': async ({ call, page }) => {
    await call('pages.create', { target_url: '/', title: 'Blog', template: 'pagelist_full_width_left' });
    const post = { target_url: '/blog', title: 'First Post', template: 'page_sidebar', tags: ['news'] };
    const { url } = await call('pages.create', {
      ...post,
      fields: { '+main': '## Hello\n\nWe are **open**.\n\n- Tea\n  - Green\n- Cake' },
    });
    await call('media.upload', { url, source: { path: 'Team Photo.JPG' } });
    await call('pages.edit', { url, append: '![Our shelf](team-photo.jpg)' });
    assert.match(await page(url), /<strong>open<\/strong>[^]*Green[^]*team-photo/);
    assert.match(await page('/blog'), /First Post/);
  },
  'Fix a typo in a long page': async ({ call, page }) => {
    const before = await page(LONG_PAGE);
    await call('pages.edit', { url: LONG_PAGE, find: 'biulding', replace: 'building' });
    const main = (html: string) => /<main[^]*<\/main>/.exec(html)![0].replace(/<[^>]*>/g, '');
    assert.equal(main(await page(LONG_PAGE)), main(before).replace('biulding', 'building'));
  },
  'Rename and move a page': async ({ call, page, status }) => {
    const renamed = await call('pages.update', {
      url: '/quick-start-guide/showing-images',
      title: 'Image Basics',
    });
    assert.equal(renamed.url, '/quick-start-guide/image-basics');
    const moved = await call('pages.move', { url: renamed.url, target_url: '/' });
    assert.match(await page(moved.url), /Image Basics/);
    assert.match(await page(LONG_PAGE), /href="\/image-basics"/);
    assert.equal(await status('/quick-start-guide/showing-images'), 404);
  },
  'Change the name and the footer': async ({ call, page }) => {
    await call('shared.set', { fields: { sitename: 'Acme', '+footer': 'Made by **Acme**' } });
    assert.match(await page('/blog'), /<title>[^<]*Acme[^]*Made by <strong>Acme/);
  },
  'Replace a name everywhere': async ({ call, page }) => {
    await call('site.search', { query: 'Acme Widgets', replace: 'Acme Gadgets' });
    for (const url of ['/', LONG_PAGE]) {
      assert.match(await page(url), /Gadgets/);
      assert.doesNotMatch(await page(url), /Widgets/);
    }
  },
  'Build and activate a theme': async ({ call, page }) => {
    await call('theme.scaffold', { name: 'Acme' });
    const nav = await call('theme.generate', { kind: 'nav', name: 'siteTree' });
    await call('theme.write', { theme: 'acme', path: nav.path, content: nav.content });
    await call('theme.edit', {
      theme: 'acme',
      path: 'components/footer.php',
      find: '</footer>',
      replace: `<@ ../${nav.path} @><@ siteTree @></footer>`,
    });
    assert.equal((await call('theme.validate', { theme: 'acme' })).ok, true);
    await call('theme.activate', { theme: 'acme', template: 'page', unpin: true });
    for (const url of ['/', '/blog/first-post', LONG_PAGE]) {
      assert.match(await page(url), /packages\/acme\/css[^]*class="siteTree"[^]*href="\/blog\/first-post"/);
    }
  },
  'Audit the site': async ({ call }) => {
    await call('pages.edit', { url: '/blog/first-post', append: 'See [our prices](/prices).' });
    const { findings } = await call('site.check');
    assert.ok(
      findings.some(
        (finding: any) => /link/.test(finding.rule) && JSON.stringify(finding).includes('/prices'),
      ),
    );
  },
  'Undo a mistake and a delete': async ({ call, page }) => {
    await call('pages.update', { url: LONG_PAGE, fields: { '+main': 'Oops' } });
    await call('pages.delete', { url: '/blog/first-post' });
    await call('site.undo');
    await call('site.undo');
    assert.match(await page(LONG_PAGE), /building units/);
    assert.match(await page('/blog/first-post'), /team-photo/);
  },
  "Leave a colleague's draft alone": async ({ call, page, root }) => {
    const file = join(root, 'pages/blog/first-post/data');
    const { published } = JSON.parse(readFileSync(file, 'utf8'));
    writeFileSync(
      file,
      JSON.stringify({ published, draft: JSON.parse(JSON.stringify(published).replace('Cake', 'Layoffs')) }),
    );
    dropCache(root);
    assert.equal(
      (await call('pages.update', { url: '/blog/first-post', fields: { metaDescription: 'Our news' } }))
        .published,
      false,
    );
    assert.doesNotMatch(await page('/blog/first-post'), /Layoffs/);
  },
};

/** One sample site, on which the jobs run in order. Confirmations count as calls and as characters. */
export async function startJobs(install: Install, store: 'folder' | 'api') {
  const root = sampleSite(install);
  const automad = await serveAutomad(root);
  const env = { AUTOMAD_MEDIA_PATH: scratchFolder({ 'Team Photo.JPG': readFileSync(PHOTO) }) };
  const agent = await startAgent(
    store === 'folder'
      ? { dir: root, env }
      : { env: { ...env, ...automad.env, AUTOMAD_THEMES_PATH: join(root, 'packages') } },
  );
  return {
    async run(name: string) {
      const cost = { calls: 0, characters: 0 };
      const call = async (tool: string, args: object = {}): Promise<any> => {
        const reply = await agent.call(tool, args);
        cost.calls += 1;
        cost.characters +=
          JSON.stringify({ action: tool.split('.')[1], ...args }).length + JSON.stringify(reply).length;
        return reply.allowed === 'pending'
          ? call(tool, { ...args, confirm_token: reply.confirmToken })
          : reply;
      };
      const page = async (url: string) => {
        const { status, html } = await automad.visit(url);
        assert.equal(status, 200, `${url} answers ${status}`);
        return html;
      };
      await JOBS[name]!({ call, page, root, status: async (url) => (await automad.visit(url)).status });
      return cost;
    },
    async close() {
      await agent.close();
      await automad.close();
    },
  };
}
