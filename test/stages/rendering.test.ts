import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { isDownload, png, source } from '../media/support.js';
import type { Agent } from '../support/agent.js';
import { hasBrowser } from '../support/app-host.js';
import { fixtureSite, pageFile, paragraphs, THEME_FILES } from '../support/fixture-site.js';
import { copyInstall, installsOrMissing, newestInstall } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { startSite, type Target, type TestSite } from '../support/sites.js';

const stage = 'launch';
const image = (url: string) => ({
  blocks: [{ id: 'i1', type: 'image', data: { url, alt: 'A' }, tunes: [] }],
});
const THEMES = {
  ...THEME_FILES,
  'packages/test/plain/photo.php':
    '<body style="margin:0"><@ with "*.png" { width: 100 } @><img src="@{ :fileResized }" width="@{ :widthResized }"><i>@{ :caption }</i><@ end @></body>',
  'packages/test/plain/list.php':
    '<@ newPagelist { type: "children" } @><@ foreach in pagelist @>[@{ title }]<@ end @>',
};
const content = () =>
  fixtureSite({
    ...THEMES,
    'pages/blog/data': pageFile('blog', 'Blog', { template: 'list' }),
    'pages/photo/data': pageFile('photo', 'Photo', { template: 'photo' }),
    'pages/photo/grey.png': png(50, 200, 100),
    'pages/photo/grey.png.caption': 'Old caption',
    'pages/contact/data': pageFile('contact', 'Contact', { '+main': image('map.png') }),
    'pages/contact/map.png': png(90, 200, 100),
  });

const installs = new Set([
  installsOrMissing.at(process.env.TEST_THOROUGH ? 0 : -1)!,
  installsOrMissing.at(-1)!,
]);
const targets: Target[] = [...installs].flatMap((install) => [
  { name: `a folder with ${install.version}`, store: 'folder', install },
  { name: `live ${install.version}`, store: 'api', install },
]);

function stamps(root: string) {
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).map((path) => {
    const stats = statSync(join(root, path));
    return stats.isFile() ? `${path} ${stats.mtimeMs}` : path;
  });
}

describe.skipIf(!newestInstall).each(targets)('a stage drawn for $name', (target) => {
  let site: TestSite;
  let agent: Agent;
  /** The folder that Sitewright renders with. For a live site it holds no content. */
  let local: string;
  let untouched: Set<string>;
  const html = async (url: string, more = {}) =>
    (await agent.call('pages.get', { url, format: 'html', stage, ...more })).html;
  const write = (action: string, args: object) => agent.call(action, { ...args, stage });
  const greyAt = async (url: string, more = {}) => {
    const { content: parts } = await agent.raw('pages.screenshot', { url, stage, ...more });
    expect(parts[0].text).not.toMatch(/missing|"code"/);
    const pixel = sharp(Buffer.from(parts[1].data, 'base64')).extract({
      left: 20,
      top: 20,
      width: 1,
      height: 1,
    });
    return Math.round((await pixel.raw().toBuffer())[0]! / 10) * 10;
  };

  beforeAll(async () => {
    site = await startSite(target, content());
    site.editAsColleague('/about', 'draft', { '+main': paragraphs('Secret plan') });
    local = site.proxy ? copyInstall(target.install!, scratchFolder(THEMES)) : site.root;
    agent = await site.startAgent({
      env: {
        AUTOMAD_WRITE_MODE: 'unrestricted',
        ...(site.proxy && { AUTOMAD_THEMES_PATH: join(local, 'packages') }),
      },
    });
    untouched = new Set(stamps(local));
  }, 60_000);
  afterAll(async () => {
    await agent.close();
    await site.close();
  });

  it('shows new pages, lists, shared data and components', async () => {
    await write('shared.set_component', { name: 'Offer', content: 'Half price' });
    const { components } = await agent.call('shared.components', { stage });
    const fields = { '+main': `Fresh words\n\n::component {"id":"${components[0].id}"}` };
    await write('pages.create', { target_url: '/blog', title: 'Third', template: 'page', fields });
    await write('pages.delete', { url: '/blog/second' });
    await write('shared.set', { fields: { '+footer': 'New footer' } });
    expect(await html('/blog/third')).toMatch(/Fresh words[^]*Half price[^]*New footer/);
    expect(await html('/blog')).toMatch(/^\[First\]\[A Post With Its Own Slug\]\[Third\]/);
  });

  it('never lets a draft stand in for the published version', async () => {
    const published = await html('/about', { version: 'published' });
    expect(published).toMatch(/Who we are[^]*Text of About\.[^]*New footer/);
    expect(published).not.toContain('Secret plan');
    expect(await html('/about')).toContain('Secret plan');
  });

  it('takes files along with a moved page, and downloads only what it shows', async () => {
    await write('pages.move', { url: '/photo', target_url: '/blog' });
    const downloads: string[] = [];
    site.proxy?.inject(
      (exchange) => (isDownload(exchange) && downloads.push(exchange.route), false),
      () => {},
      Infinity,
    );
    expect(await html('/blog/photo')).toMatch(/grey\.\w+\.png" width="100"><i>Old caption/);
    expect(downloads).toEqual(site.proxy ? ['/pages/photo/grey.png'] : []);
  });

  it('gives a gallery its real images', async () => {
    await write('pages.update', {
      url: '/blog/custom',
      fields: { '+main': '::gallery {"files":["/pages/contact/map.png"]}' },
    });
    expect(decodeURIComponent(/data="([^"]+)"/.exec(await html('/blog/custom'))![1]!)).toMatch(
      /"thumb":\{[^}]*"width":200/,
    );
    await write('site.undo', {});
  });

  it.skipIf(!hasBrowser)('draws a replaced image, and the old one after an undo', async () => {
    expect(await greyAt('/blog/photo')).toBe(50);
    await write('media.upload', {
      url: '/blog/photo',
      source: source('grey.png', png(200, 200, 100)),
      overwrite: true,
    });
    expect(await greyAt('/blog/photo')).toBe(200);
    await write('site.undo', {});
    expect(await greyAt('/blog/photo')).toBe(50);
  });

  it('checks the stage, and not the site', async () => {
    await write('media.upload', { url: '/', source: source('new.png') });
    await write('pages.update', { url: '/', fields: { '+main': '![New](new.png)\n\n[Gone](/blog/second)' } });
    await write('media.delete', { url: '/contact', filename: 'map.png' });
    const { findings, checked } = await agent.call('site.check', { stage, limit: 200 });
    const broken = findings.filter(({ rule }: any) => /broken-link|missing-file|server-error/.test(rule));
    expect(broken.map(({ rule, url }: any) => `${rule} ${url}`).sort()).toEqual([
      'seo/broken-link /',
      'site/missing-file /contact',
    ]);
    expect(checked.rendered).toBe(8);
  });

  it('uses staged theme files, settings and a staged new theme', async () => {
    const page = '<p>Staged <?php echo AM_FEED_ENABLED ? "with" : "without"; ?> feed</p>';
    await write('theme.write', { theme: 'test/plain', path: 'page.php', content: page });
    expect(await html('/')).toContain('Staged with feed');
    await write('config.set', { type: 'feed', payload: { feedEnabled: false } });
    expect(await html('/')).toContain('Staged without feed');
    await write('theme.scaffold', { name: 'Fresh', theme: 'acme/fresh' });
    await write('theme.activate', { theme: 'acme/fresh', template: 'page' });
    expect(await html('/')).toContain('/packages/acme/fresh/');
    expect(await html('/about', { version: 'published' })).toContain('/packages/acme/fresh/');
  });

  it('has written nothing into the local install', () => {
    expect(stamps(local).filter((line) => !untouched.has(line))).toEqual([]);
  });
});
