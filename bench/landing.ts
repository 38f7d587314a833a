import { readFileSync } from 'node:fs';
import { packagePath } from '../src/common/package.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { printTable } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const EXAMPLE = packagePath('examples/automad-site');
const PHOTOS = ['glasshouse.jpg', 'herbs.jpg', 'pots.jpg', 'cuttings.jpg'];
const PRINTED = ['<am-stretched', '<am-1-3', '<am-gallery', '<details', '<am-mail', 'Watering in Winter'];

/** An agent that is new to the site builds the example's landing page: hero, columns, gallery, FAQ, form and posts. */
export async function benchLanding(install: Install): Promise<void> {
  const automad = await serveAutomad(copyInstall(install, EXAMPLE));
  const server = await startServer(SITEWRIGHT, {
    ...automad.env,
    AUTOMAD_MEDIA_PATH: `${EXAMPLE}/pages/open-day`,
  });
  const url = '/spring-fair';
  const fields = { '+main': readFileSync(packagePath('bench/landing-page.md'), 'utf8') };
  const calls: [string, object][] = [
    ['site.info', {}],
    ['docs.get', { slug: 'markers' }],
    ['pages.create', { target_url: '/', title: 'Spring Fair', template: 'landing', fields, publish: false }],
    ...PHOTOS.map((path): [string, object] => ['media.upload', { url, source: { path } }]),
    ['pages.publish', { url }],
  ];
  const rows: [string, number][] = [];
  for (const [name, args] of calls)
    rows.push([
      name,
      JSON.stringify({ action: name, ...args }).length + (await server.call(name, args)).length,
    ]);
  const { html } = await automad.visit(url);
  await server.close();
  await automad.close();
  const missing = PRINTED.filter((part) => !html.includes(part));
  if (missing.length > 0) throw new Error(`The landing page lacks ${missing.join(', ')}.`);
  printTable(
    'A landing page on a live site',
    ['Call', 'Characters sent and received'],
    [...rows, ['All', rows.reduce((sum, [, characters]) => sum + characters, 0)]],
  );
}
