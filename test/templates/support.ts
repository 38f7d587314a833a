import { join } from 'node:path';
import { copyInstall, type Install, serveAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

export type Files = Record<string, string | Buffer>;

export const htmlPage = (body: string) =>
  `<!DOCTYPE html><html><head><title>Test</title></head><body>${body}</body></html>`;

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}

/** A theme with no finding of its own, to which `files` are added. */
export function themeFiles(key: string, files: Files): Files {
  return under(key, { 'theme.json': '{}', 'page_not_found.php': 'Not found', 'page.php': 'Page', ...files });
}

/** Real Automad with these packages and these pages, by URL. The shared theme is "site", and the dashboard is German. */
export function serveSite(install: Install, packages: Files, pages: Record<string, object>) {
  const stored = (fields: object) => JSON.stringify({ draft: [], published: fields });
  const content = scratchFolder({
    'shared/data': stored({ sitename: 'Test', theme: 'site' }),
    ...Object.fromEntries(
      Object.entries({ '/': {}, ...pages }).map(([url, fields]) => [
        join('pages', url, 'data'),
        stored({ title: 'Hi', template: 'page', ...fields }),
      ]),
    ),
  });
  const root = copyInstall(install, content);
  writeFiles(join(root, 'packages'), { ...themeFiles('site', {}), ...packages });
  const config = { AM_CACHE_ENABLED: false, AM_FILE_UI_TRANSLATION: '/config/german.json' };
  writeFiles(root, {
    'config/config.php': `<?php return '${JSON.stringify(config)}';`,
    'config/german.json': '{ "__lang__": "de" }',
  });
  return serveAutomad(root, { phpArguments: ['-d', 'memory_limit=64M'] });
}
