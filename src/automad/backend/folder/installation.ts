import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../../common/files.js';
import { isOn, textOf } from '../../model/document.js';
import { siteRootOf } from '../../model/page-urls.js';
import { lacks } from '../../model/releases.js';
import { parseConfigFile } from './config-file.js';
import { type EnvFile, readEnvFile } from './env-file.js';

/** By the site's root, what has been read of the installation while it is held. */
const held = new Map<string, Map<unknown, unknown>>();

/** Each page asks for the settings several times, so work on many pages reads them once. A write of ours renews them. */
export function holdSettings(root: string, isHeld: boolean = held.has(root)): void {
  if (isHeld) held.set(root, new Map());
  else held.delete(root);
}

function unlessHeld<T>(read: (root: string) => T): (root: string) => T {
  return (root) => {
    const known = held.get(root);
    if (known && !known.has(read)) known.set(read, read(root));
    return known ? (known.get(read) as T) : read(root);
  };
}

/** The version of the Automad in a folder, if it holds one. */
export const installedVersion = unlessHeld((root): string | undefined => {
  const source = unlessMissing(() => readFileSync(join(root, 'automad/src/server/App.php'), 'utf8'));
  return source && /const VERSION = '([^']+)'/.exec(source)?.[1];
});

export const topFolders = unlessHeld((root): string[] =>
  readdirSync(root, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name)),
);

export function installedThemeOptions(root: string, theme: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(root, 'packages', theme, 'theme.json'), 'utf8')).options };
  } catch {
    return {}; // Automad reads a missing or broken manifest as empty too.
  }
}

export interface ConfigSources {
  environment: EnvFile;
  /** In the order in which Automad reads them. An encrypted one has no values unless its key is known. */
  files: { name: string; values?: Record<string, unknown> }[];
}

export function readConfigSources(root: string): ConfigSources {
  const folder = join(root, 'config');
  const environment = readEnvFile(root, installedVersion);
  const files = (unlessMissing(() => readdirSync(folder)) ?? [])
    .filter((name) => /^config\.(.+\.)?php$/.test(name))
    .sort()
    .map((name) => ({
      name,
      values: parseConfigFile(name, readFileSync(join(folder, name), 'utf8'), environment.key),
    }));
  return { environment, files };
}

/** All settings. As in Automad, .env wins, and then the first file to set a key. It may hold secrets. */
export const readConfig = unlessHeld((root): Record<string, unknown> => {
  const { environment, files } = readConfigSources(root);
  return Object.assign({}, ...files.map(({ values }) => values).reverse(), environment.settings);
});

/** The paths that Automad answers itself, so that no page gets them. */
export function reservedRoutes(root: string): unknown[] {
  const config = readConfig(root);
  const hasMcp = !lacks(installedVersion(root), 'mcpServer') && isOn(config['AM_MCP_SERVER_ENABLED'] ?? true);
  return [
    config['AM_PAGE_DASHBOARD'] ?? '/dashboard',
    config['AM_FEED_URL'] ?? '/feed',
    hasMcp && (config['AM_MCP_SERVER_URL'] ?? '/mcp'),
  ];
}

/** The addresses that a folder is known to be served at: from its settings, and from the sitemap that older releases write. */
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
