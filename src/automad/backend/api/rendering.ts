import type { Call } from '../../../common/call.js';
import type { HttpReply } from '../../../common/http.js';
import { siteRootOf } from '../../model/page-urls.js';
import { has } from '../../model/releases.js';
import { failureOf } from '../render-failure.js';
import type { Renderer, Version, View } from '../rendering.js';
import type { ApiSession } from './session.js';

/** The dock holds the session's CSRF token. */
const DASHBOARD_MARKUP = [
  /\t{0,8}<am-inpage-dock\b[^<>]*><\/am-inpage-dock>/g,
  /\t{0,8}<am-inpage-edit\b[^<>]*>|<\/am-inpage-edit>/g,
  /<(?:link|script) [^<>]*\/automad\/dist\/(?:build\/)?inpage\/[^<>]*>(?:<\/script>)?/g,
];

function withoutDashboard(html: string): string {
  return DASHBOARD_MARKUP.reduce((rest, markup) => rest.replace(markup, ''), html);
}

/** Newer releases tell only the editor where a page failed. That counts if the editor meets the same failure. */
async function withErrorDetails(session: ApiSession, url: string, reply: HttpReply): Promise<HttpReply> {
  if (reply.status !== 500 || !has((await session.signedIn()).version, 'privateErrorDetails')) return reply;
  const detailed = await session.get(encodeURI(url), false);
  return failureOf(detailed)?.message === failureOf(reply)?.message ? detailed : reply;
}

export class ApiRenderer implements Renderer {
  constructor(private readonly session: ApiSession) {}

  async base(): Promise<string> {
    return siteRootOf(new URL((await this.session.signedIn()).base).href);
  }

  async open(version: Version, call: Call): Promise<View> {
    const { session } = this;
    // With an expired login, Automad would silently show the published version. This route signs in again.
    if (version === 'draft') await session.read('shared/get-publication-state');
    return {
      base: await this.base(),
      async page(url) {
        const reply = await session.get(encodeURI(url), version === 'published');
        return version === 'draft'
          ? { ...reply, text: withoutDashboard(reply.text) }
          : withErrorDetails(session, url, reply);
      },
      async serve(url) {
        const { status, bytes, headers } = await session.visit(url, 'GET', call);
        return status < 300 ? { body: bytes, contentType: headers['content-type'] } : undefined;
      },
      close: () => {},
    };
  }

  async serves(path: string, call: Call): Promise<boolean> {
    const url = new URL((await this.base()) + path.split('/').map(encodeURIComponent).join('/'));
    return ![404, 410].includes((await this.session.visit(url, 'HEAD', call)).status);
  }
}
