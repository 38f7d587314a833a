import { unescape } from 'node:querystring';
import { ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { splitAddress } from '../../content/references/addresses.js';
import type { Fields } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';

/** The arguments that name pages, or hold such arguments. */
const NAMES_PAGES = new Set(['url', 'target_url', 'context', 'layout', 'items']);
const PLAIN_PATH = /^\/(?!\/|index\.php)[^%?]*$/;

/** The path of a page whose address was copied from a browser or from the dashboard. Another host's is refused. */
async function pathOnSite({ backend }: AutomadSite, given: string): Promise<string> {
  if (PLAIN_PATH.test(given)) return given;
  const [, address = '', query = ''] = /^([^?#]*)(?:\?([^#]*))?/.exec(given.trim())!;
  const site = await backend.addresses();
  const [, path] = splitAddress(`//${address}`, site) ?? splitAddress(address || '/', site) ?? [];
  if (path === undefined) {
    const known = site.roots[0] ? `, which is at ${site.roots[0]}` : '';
    throw new ToolError(
      'VALIDATION',
      `"${given.slice(0, 100)}" is not on this site${known}. To name a page here, pass its path, such as /about.`,
    );
  }
  const opened = new URLSearchParams(query).get('url');
  const { dashboard } = opened ? await backend.facts({ recent: true }) : {};
  return opened && dashboard && path.startsWith(`${dashboard.replace(/^.*\//, '/')}/`)
    ? opened
    : unescape(path);
}

/** The arguments of a call, with each page named by its path. */
export async function withPagePaths<Args extends Fields>(site: AutomadSite, args: Args): Promise<Args> {
  const resolved = async (value: unknown): Promise<unknown> => {
    if (typeof value === 'string') return pathOnSite(site, value);
    if (Array.isArray(value)) return Promise.all(value.map(resolved));
    return isRecord(value) ? withPagePaths(site, value) : value;
  };
  const paths: Fields = {};
  for (const name of Object.keys(args)) if (NAMES_PAGES.has(name)) paths[name] = await resolved(args[name]);
  return { ...args, ...paths };
}
