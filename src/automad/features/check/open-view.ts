import { pathBelow, withoutTrailingSlash } from '../../../audit/paths.js';
import type { Call } from '../../../common/call.js';
import type { AutomadSite } from '../../steps/site.js';
import { ApiStore } from '../../backend/api/api-backend.js';
import type { FolderStore } from '../../backend/folder/folder-backend.js';
import type { PageSummary } from '../../backend/backend.js';
import { openLiveView } from '../../backend/api/rendering.js';
import { Preview } from '../../backend/folder/preview.js';
import type { Version, View } from '../../backend/rendering.js';

const previews = new WeakMap<AutomadSite, Preview>();

/** Throws UNSUPPORTED for a folder without Automad or PHP. The caller closes the view. */
export async function openView(site: AutomadSite, version: Version, call: Call): Promise<View> {
  const { store } = site;
  if (store instanceof ApiStore) return openLiveView(store.session, version, call);
  if (!previews.has(site)) {
    const preview = new Preview((store as FolderStore).root);
    previews.set(site, preview);
    site.onClose(() => preview.close());
  }
  return previews.get(site)!.open(version, call);
}

/** A page's latest content, and as visitors get it where that is the same. */
export function usualVersion(page: PageSummary): Version {
  return page.live && page.state === 'published' ? 'published' : 'draft';
}

/** The path that Automad sees in a URL. Undefined for a URL outside the site. */
export function sitePath(base: string, url: URL): string | undefined {
  const path = pathBelow(base, url);
  return path && withoutTrailingSlash(path.replace(/^\/index\.php(\/|$)/, '/'));
}
