import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDownload } from '../media/support.js';
import { snapshotOf } from '../support/site-snapshot.js';
import type { TestSite } from '../support/sites.js';

/** The stand-in is only an API, so the proxy plays the web server. */
export function serveFiles(site: TestSite) {
  if (!site.standIn) return;
  site.proxy.inject(
    isDownload,
    ({ route, response }) => response.end(readFileSync(join(site.root, decodeURIComponent(route)))),
    Infinity,
  );
}

/** Media, captions and the files of the test themes, outside the trash. */
export function filesOf(root: string) {
  const paths = ['pages', 'shared', 'packages/test'].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((path) => `${top}/${path}`),
  );
  const files = paths
    .filter(
      (path) => !/\/\.|\/(data|index|components|history)$/.test(path) && statSync(join(root, path)).isFile(),
    )
    .sort()
    .map((path) => [path, readFileSync(join(root, path), 'latin1')]);
  return Object.fromEntries(files.filter(([, content]) => content !== ''));
}

/** A live site cannot unpublish, so it makes the published version private; visitors cannot tell. */
export function wholeSite(root: string) {
  const isAsNone = ({ draft, published }: any) =>
    (draft && published?.private) || published?.components?.length === 0;
  const documents = snapshotOf(root).map((page) =>
    isAsNone(page) ? { ...page, published: undefined } : page,
  );
  return { documents, files: filesOf(root) };
}

/** The lines in which two states of a site differ, so that a failure can be read. */
export function differences(actual: unknown, expected: unknown) {
  const lines = (value: any, path = ''): string[] => {
    if (typeof value !== 'object' || value === null) return value === undefined ? [] : [`${path} = ${value}`];
    const urls = Array.isArray(value) ? value.flatMap((item) => item?.url ?? []) : [];
    const items = Object.entries<any>(value).flatMap(([key, item]) =>
      lines(item, `${path} ${urls.length > 0 ? item.url : key}`),
    );
    return urls.length > 0 ? [`${path} order = ${urls.join()}`, ...items] : items;
  };
  const [got, wanted] = [lines(actual), lines(expected)];
  return [
    ...got.filter((line) => !wanted.includes(line)).map((line) => `+${line}`),
    ...wanted.filter((line) => !got.includes(line)).map((line) => `-${line}`),
  ].join('\n');
}
