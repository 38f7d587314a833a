import { isRecord } from '../../../common/records.js';
import {
  asStored,
  type Document,
  documentOf,
  type Fields,
  hidesPublished,
  readable,
  sameContent,
  timeStamp,
  type Versions,
} from '../../model/document.js';

/** PHP writes an absent version as an empty list. */
function versionIn(file: unknown, state: 'draft' | 'published'): Fields | undefined {
  const version = isRecord(file) ? file[state] : undefined;
  return isRecord(version) && Object.keys(version).length > 0 ? version : undefined;
}

/** A data file's content, or undefined when it has none. `name` is the folder of a page below the home page. */
export function parseDataFile(json: unknown, name?: string): Document | undefined {
  const draft = versionIn(json, 'draft');
  const published = versionIn(json, 'published');
  if (!draft && !published) return undefined;
  if (name === undefined) return documentOf({ draft, published });
  return documentOf({
    draft: draft && { slug: name, ...draft },
    published: published && { ...published, slug: name },
  });
}

/** What to store for `to`, with Automad's time stamps on the versions that change. */
export function dataFileFor(
  from: Versions,
  to: Versions,
  version: string | undefined,
  keepTimes?: boolean,
): object {
  const stamped = (fields: Fields, old: Fields | undefined, times: string[]): Fields => {
    if (old && sameContent(old, fields)) return old;
    if (keepTimes) return asStored(fields);
    const stamps = Object.fromEntries(times.map((name) => [name, timeStamp()]));
    return asStored({
      ':created': timeStamp(),
      ...fields,
      ...stamps,
      ...(version && { ':automadVersion': version }),
    });
  };
  const published = readable(hidesPublished(to) ? from.published : to.published);
  return {
    draft: to.draft ? stamped(to.draft, from.draft, [':lastModified']) : [],
    published: published && stamped(published, readable(from.published), [':lastModified', ':lastPublished']),
  };
}
