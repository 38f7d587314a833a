import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import { COMPUTED, UNKNOWN_KEYS } from '../source/static-value.js';
import type { StaticFiles } from './static-files.js';

type Values = Record<string, unknown>;

const UNKNOWN: Values = { [UNKNOWN_KEYS]: COMPUTED };
const ENDINGS = [
  '',
  '.ts',
  '.js',
  '.mjs',
  '.json',
  '/krate.config.ts',
  '/krate.config.js',
  '/index.ts',
  '/index.js',
];
/** A base's items of these lists are kept. Any other list is replaced. */
const JOINED_LIST = /^(plugins|redirects|rewrites|(server|runtime)(Components|Dirs))$/;

/** The first text that these keys lead to, however deep. */
function textBelow(value: unknown, keys: string[]): string | undefined {
  if (typeof value === 'string') return value;
  return isRecord(value) ? keys.map((key) => textBelow(value[key], keys)).find(Boolean) : undefined;
}

function baseFile(files: StaticFiles, from: string, specifier: string): string | undefined {
  const fileAt = (place: string): string | undefined =>
    ENDINGS.map((ending) => place + ending).find((path) => files.has(path));
  const entryOf = (folder: string): string | undefined => {
    const keys = ['krate', 'config', 'exports', '.', 'import', 'default', 'require', 'module', 'main'];
    const entry = textBelow(files.object(`${folder}/package.json`), keys);
    return entry && fileAt(posix.join(folder, entry));
  };
  for (const place of files.placesOf(from, specifier)) {
    const path = fileAt(place) ?? entryOf(place);
    if (path) return path;
  }
  return undefined;
}

/** A plugin that both name keeps its place in the base, and gets the later settings. */
function joined(key: string, base: unknown[], own: unknown[]): unknown[] {
  const idOf = (item: unknown): unknown =>
    (key === 'plugins' && isRecord(item) && (item['name'] ?? item['module'])) || Symbol();
  return [...new Map([...base, ...own].map((item) => [idOf(item), item])).values()];
}

function merged(base: Values, own: Values): Values {
  const entries = Object.entries(own).flatMap(([key, value]): [string, unknown][] => {
    const below = Object.hasOwn(base, key) ? base[key] : undefined;
    if (isRecord(below) && isRecord(value)) return [[key, merged(below, value)]];
    if (Array.isArray(below) && Array.isArray(value) && JOINED_LIST.test(key))
      return [[key, joined(key, below, value)]];
    return value === undefined ? [] : [[key, value]];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

/** A config's values on top of those that it extends. A base that cannot be read may set any key. */
export function extendedValues(files: StaticFiles, path: string, extending: string[] = []): Values {
  const values = extending.includes(path) ? undefined : files.object(path);
  if (!values) return UNKNOWN;
  const bases = [values['extends'] ?? []].flat().map((specifier) => {
    const base = typeof specifier === 'string' && baseFile(files, path, specifier);
    return base ? extendedValues(files, base, [...extending, path]) : UNKNOWN;
  });
  return [...bases, values].reduce(merged, {});
}
