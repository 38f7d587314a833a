import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import type { ApiSession } from './session.js';
import { siteRootOf } from '../../model/page-urls.js';
import type { Version, View } from '../rendering.js';

const MOST_REDIRECTS = 5;
const PATIENCE_MS = 20_000;
/** The dock holds the session's CSRF token. */
const DASHBOARD_MARKUP = [
  /\t{0,8}<am-inpage-dock\b[^<>]*><\/am-inpage-dock>/g,
  /\t{0,8}<am-inpage-edit\b[^<>]*>|<\/am-inpage-edit>/g,
  /<(?:link|script) [^<>]*\/automad\/dist\/(?:build\/)?inpage\/[^<>]*>(?:<\/script>)?/g,
];

function withoutDashboard(html: string): string {
  return DASHBOARD_MARKUP.reduce((rest, markup) => rest.replace(markup, ''), html);
}

export async function liveBase(session: ApiSession): Promise<string> {
  return siteRootOf(new URL((await session.signedIn()).base).href);
}

/** A visitor's request, which follows redirects as long as they stay on the site's origin. */
export async function visit(start: URL, method: 'GET' | 'HEAD', call: Call): Promise<Response> {
  const signal = AbortSignal.any([call.signal, AbortSignal.timeout(PATIENCE_MS)]);
  for (let url = start, redirects = 0; ; redirects++) {
    const response = await fetch(url, { method, redirect: 'manual', signal }).catch(() => {
      call.signal.throwIfAborted();
      throw new ToolError(
        'NETWORK',
        `${start.href} gave no reply. Check that the site is up, and try again.`,
      );
    });
    const location = response.headers.get('location');
    const next = location === null ? null : URL.parse(location, url.href);
    if (next?.origin !== start.origin || redirects === MOST_REDIRECTS) return response;
    await response.body?.cancel();
    url = next;
  }
}

export async function openLiveView(session: ApiSession, version: Version, call: Call): Promise<View> {
  // With an expired login, Automad would silently show the published version. This route signs in again.
  if (version === 'draft') await session.read('shared/get-publication-state');
  return {
    base: await liveBase(session),

    async page(url) {
      const reply = await session.get(encodeURI(url), version === 'published');
      return version === 'draft' ? { ...reply, text: withoutDashboard(reply.text) } : reply;
    },
    async serve(url) {
      const response = await visit(url, 'GET', call);
      const body = Buffer.from(await response.arrayBuffer());
      return response.ok
        ? { body, contentType: response.headers.get('content-type') ?? undefined }
        : undefined;
    },
    close: () => {},
  };
}
