import { type Fields, isOn, textOf } from '../../model/document.js';
import { lastSegment } from '../../model/page-urls.js';
import type { SiteFacts } from '../documents.js';
import { themeOfMostPages } from './page-listing.js';
import type { ApiSession } from './session.js';

/** `state` is the reply of `app/update-state`. */
export async function factsIn(state: Fields, session: ApiSession): Promise<SiteFacts> {
  const themes = Object.entries((state['themes'] ?? {}) as Record<string, { templates: object }>);
  return {
    sitename: textOf(state['sitename']),
    theme: textOf(state['mainTheme']),
    publishedTheme:
      (state['sharedPublicationState'] === 'draft' && (await themeOfMostPages(session))) ||
      textOf(state['mainTheme']),
    i18n: isOn((state['system'] as Fields | undefined)?.['i18n']),
    themes: themes.map(([key, { templates }]) => ({
      key,
      templates: Object.values(templates).map((file: string) => lastSegment(file).replace(/\.php$/, '')),
    })),
    dashboard: (await session.signedIn()).dashboard,
    feed: '/feed',
    drafts: (['shared', 'components'] as const).filter((ref) => state[`${ref}PublicationState`] === 'draft'),
  };
}
