import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../../common/call.js';
import { unlessMissing } from '../../../common/files.js';
import { mediaStoreOf } from '../media/media-store.js';
import { liveBase } from '../../backend/api/rendering.js';
import { previewOrigin } from '../../backend/folder/preview.js';
import type { AutomadSite } from '../../steps/site.js';
import { ApiStore } from '../../backend/api/api-backend.js';
import { dataOf } from '../../backend/api/envelope.js';
import type { FolderStore } from '../../backend/folder/folder-backend.js';
import { extensionOf, SHARED_FOLDER } from '../../backend/media.js';
import type { PageSummary } from '../../backend/backend.js';

/** What a site has besides its pages. */
export interface SiteFiles {
  /** The URL of the site's root, without a trailing slash. */
  base: string;
  /** Whether Automad takes a name for a file rather than a page. */
  isMedia(name: string): boolean;
  has(path: string): Promise<boolean>;
  /** The names of a page's media, or of the shared ones. */
  mediaOf(page?: PageSummary): Promise<string[]>;
}

export function mediaFolder(page: PageSummary | undefined): string {
  return page ? `/pages${page.path}` : SHARED_FOLDER;
}

export async function siteFiles(site: AutomadSite, call: Call): Promise<SiteFiles> {
  const { store } = site;
  const types = new Set(await mediaStoreOf(site).allowedTypes());
  const isMedia = (name: string): boolean => types.has(extensionOf(name));
  if (store instanceof ApiStore) {
    const base = await liveBase(store.session);
    return {
      base,
      isMedia,
      async has(path) {
        const url = new URL(base + path.split('/').map(encodeURIComponent).join('/'));
        return ![404, 410].includes((await store.session.visit(url, 'HEAD', call)).status);
      },
      // For a page that has gone, Automad lists the shared files. The media store spends a request to rule that out.
      async mediaOf(page) {
        const { files } = dataOf(await store.session.read('file-collection/list', { url: page?.url }));
        return Object.values((files ?? []) as { url: string; basename: string }[])
          .filter(({ url }) => url.startsWith(mediaFolder(page)))
          .map(({ basename }) => basename);
      },
    };
  }
  const { root } = store as FolderStore;
  return {
    base: previewOrigin(root),
    isMedia,
    has: async (path) =>
      !/(^|[\\/])\.\.([\\/]|$)/.test(path) &&
      existsSync(join(root, path, extensionOf(path) ? '' : 'index.html')),
    // Names are enough here; the media store would also open every image for its size.
    mediaOf: async (page) =>
      (unlessMissing(() => readdirSync(join(root, mediaFolder(page)), { withFileTypes: true })) ?? [])
        .filter((entry) => entry.isFile() && !entry.name.startsWith('.') && isMedia(entry.name))
        .map(({ name }) => name),
  };
}
