import { asStored, type DataFile, isEmpty, isOn } from './stand-in/data-file.js';
import { Disk } from './stand-in/disk.js';

/** PHP stores an empty map as an empty list. */
const asPhpStores = (value: any) =>
  JSON.parse(JSON.stringify(value), (_key, item) =>
    item && typeof item === 'object' && isEmpty(item) ? [] : item,
  );

/** What an editor wrote: no time stamps, and each value in one spelling. */
function contentOf(state: any) {
  if (!state || Array.isArray(state)) return undefined;
  const fields = Object.entries(asStored(state)).flatMap(([name, value]) => {
    if (name.startsWith(':')) return [];
    if (name === 'private' || name === 'hidden') return isOn(value) ? [[name, true]] : [];
    return [[name, asPhpStores(value)]];
  });
  return Object.fromEntries(fields);
}

/**
 * Every page in tree order, then the shared data and the components, without time stamps. A file that is not
 * whole throws.
 */
export function snapshotOf(root: string) {
  const disk = new Disk(root);
  const entry = (url: string, { raw }: DataFile) => ({
    url,
    draft: contentOf(raw.draft),
    published: contentOf(raw.published),
  });
  return [
    ...disk.tree.all().map(({ url, path }) => entry(url, disk.data(path))),
    entry('shared', disk.shared('data')),
    entry('components', disk.shared('components')),
  ];
}
