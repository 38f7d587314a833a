import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { textOf } from '../../model/document.js';
import { siteRootOf } from '../../model/page-urls.js';

/** The version of the Automad in a folder, if it holds one. */
export function installedVersion(root: string): string | undefined {
  const source = unlessMissing(() => readFileSync(join(root, 'automad/src/server/App.php'), 'utf8'));
  return source && /const VERSION = '([^']+)'/.exec(source)?.[1];
}

export function installedThemeOptions(root: string, theme: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(root, 'packages', theme, 'theme.json'), 'utf8')).options };
  } catch {
    return {}; // Automad reads a missing or broken manifest as empty too.
  }
}

/** A config file is PHP that returns one JSON string. */
export function parseConfigFile(name: string, source: string): Record<string, unknown> {
  try {
    return JSON.parse(source.slice(source.indexOf('{'), source.lastIndexOf('}') + 1));
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `config/${name} holds no valid JSON (${messageOf(error)}). Repair it by hand.`,
    );
  }
}

/** The settings of all config files. As in Automad, the first file to set a key wins. It may hold secrets. */
export function readConfig(root: string): Record<string, unknown> {
  const folder = join(root, 'config');
  const names = (unlessMissing(() => readdirSync(folder)) ?? []).filter((name) =>
    /^config\.(.+\.)?php$/.test(name),
  );
  const files = names.sort().map((name) => parseConfigFile(name, readFileSync(join(folder, name), 'utf8')));
  return Object.assign({}, ...files.reverse());
}

/** The addresses that a folder is known to be served at: from its settings, and from the sitemap that Automad writes. */
export function servedAt(root: string): string[] {
  const { AM_SERVER: server, AM_BASE_URL: folder, AM_BASE_SITEMAP: base } = readConfig(root);
  const sitemap = unlessMissing(() => readFileSync(join(root, 'sitemap.xml'), 'utf8'));
  const addresses = [
    server && textOf(server) + textOf(folder),
    base,
    /<loc>([^<]+)/.exec(sitemap ?? '')?.[1],
  ];
  return addresses.flatMap((address) =>
    URL.canParse(textOf(address)) ? siteRootOf(textOf(address).replace(/\/$/, '')) : [],
  );
}
