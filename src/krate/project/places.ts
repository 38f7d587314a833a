import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import type { KrateConfig } from '../config/config.js';

export const PAGE_FILE = /\.([jt]sx?|mdx?)$/;
export const ERROR_PAGE = /(^|\/)(404|500)\.\w+$/;
export const API_FOLDER = 'src/api';
/** Krate takes the first that exists. */
export const MIDDLEWARE_FILES = ['middleware.ts', 'src/middleware.ts', 'middleware.js', 'src/middleware.js'];

const SEGMENT_FILE = /^(template|loading|not-found|error)$/;
const ENDPOINT = /^([^_].*\.(?:json|xml|txt|csv|rss|atom|webmanifest|ics|ya?ml))\.[jt]s$/i;
/** Modules from which a build writes one file of a set name. */
const METADATA: [RegExp, string][] = [
  [/^sitemap\.(ts|m?js)$/, 'sitemap.xml'],
  [/^robots\.(ts|m?js)$/, 'robots.txt'],
  [/^manifest\.(ts|m?js)$/, 'manifest.webmanifest'],
  [/^(opengraph-image|twitter-image)\.[jt]sx?$/, '$1.png'],
];
const COMMENTS = /\/\/.*|\/\*[^]*?\*\//g;

/** A path from `folder` on, or undefined when it does not lie there. */
export function below(folder: string, path: string): string | undefined {
  if (folder === '.') return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** A folder in parentheses has a layout of its own, and adds nothing to the address. */
export function isGroup(folder: string, { legacy }: KrateConfig): boolean {
  return !legacy && /^\([^.].*\)$/.test(folder);
}

function foldersInAddress(path: string, config: KrateConfig): string[] | undefined {
  const folders = below(config.pagesDir, path)?.split('/').slice(0, -1);
  return folders?.filter((folder) => !isGroup(folder, config));
}

/** The address of the file that a build makes from a module such as sitemap.ts or feed.xml.ts. */
export function endpointOf(path: string, config: KrateConfig): string | undefined {
  const name = posix.basename(path);
  const [pattern, made] = METADATA.find(([candidate]) => candidate.test(name)) ?? [ENDPOINT, '$1'];
  const folders = !config.legacy && pattern.test(name) && foldersInAddress(path, config);
  return folders ? `/${[...folders, name.replace(pattern, made)].join('/')}` : undefined;
}

/** Krate serves no API route from the pages folder, and makes no page of it either. */
export function isStrayApiFile(path: string, { pagesDir, legacy }: KrateConfig): boolean {
  return !legacy && /^api\/.*\.[jt]s$/.test(below(pagesDir, path) ?? '');
}

/** True for a module of server actions, which is no page wherever it lies. */
export function isActionModule(text: string): boolean {
  return text.includes('use server') && /^\s*(["'])use server\1/.test(text.replace(COMMENTS, ''));
}

/** The route that a file's name gives it, or undefined when no page can have that name. */
export function routeOf(path: string, config: KrateConfig): string | undefined {
  const folders = PAGE_FILE.test(path) && !ERROR_PAGE.test(path) && foldersInAddress(path, config);
  const name = path.slice(path.lastIndexOf('/') + 1, path.lastIndexOf('.'));
  if (!folders || name.startsWith('_') || endpointOf(path, config) || isStrayApiFile(path, config))
    return undefined;
  if (!config.legacy && (SEGMENT_FILE.test(name) || folders.some((folder) => folder.startsWith('@'))))
    return undefined;
  const isIndex = name === 'index' || (name === 'home' && folders.length === 0);
  return `/${(isIndex ? folders : [...folders, name]).join('/')}`;
}

export function apiRouteOf(path: string): string | undefined {
  const name = below(API_FOLDER, path);
  if (!name || !/\.([jt]s|go)$/.test(name) || /(^|\/)_[^/]*$|_test\.go$|\.d\.ts$/.test(name))
    return undefined;
  return `/api/${name}`.replace(/(\/index)?\.\w+$/, '');
}

/** The locales that have a folder among the docs, and the one that has no prefix in addresses. */
export function localesOf({ values: { i18n } }: KrateConfig): { locales: unknown[]; unprefixed?: unknown } {
  if (!isRecord(i18n) || !Array.isArray(i18n['locales'])) return { locales: [] };
  return { locales: i18n['locales'], unprefixed: i18n['defaultLocale'] ?? i18n['locales'][0] };
}

/** Where the docs plugin serves one of its entries. */
export function docsRouteOf(slug: string, config: KrateConfig): string {
  const { locales, unprefixed } = localesOf(config);
  const [first, ...rest] = slug.split('/');
  const isTranslation = rest.length > 0 && locales.includes(first);
  const prefix = isTranslation && first !== unprefixed ? `/${first}` : '';
  return `${prefix}/docs/${isTranslation ? rest.join('/') : slug}`.replace(/\/index$/, '');
}

export function paramsOf(route: string): string[] {
  return [...route.matchAll(/\/\[+(?:\.\.\.)?([^/\]]+)\]+(?=\/|$)/g)].map((match) => match[1]!);
}

/** Whether a path fits a route or a redirect, whose [name], :name and * stand for anything. */
export function fits(path: string, pattern: string): boolean {
  const given = path.split('/');
  const wanted = pattern.replace(/(.)\/$/, '$1').split('/');
  const rest = wanted.findIndex((part) => /^\[+\.\.\.|[*+]$/.test(part));
  const fixed = rest < 0 ? wanted : wanted.slice(0, rest);
  const needsRest = /^\[\.|\+$/.test(wanted[rest] ?? '');
  return (
    (rest < 0 ? given.length === wanted.length : given.length >= rest + Number(needsRest)) &&
    fixed.every((part, at) => part === given[at] || (/^[[:]/.test(part) && given[at] !== ''))
  );
}

/** Names of params do not tell two routes apart, and on some disks neither does letter case. */
export function shapeOf(route: string): string {
  return route
    .normalize()
    .toLowerCase()
    .replace(/(\[+(?:\.\.\.)?)[^/\]]+/g, '$1');
}
