import { type Fields, isOn, type PageState, tagsOf, textOf } from './document.js';
import type { PageLocation } from './moves.js';

/** A page's row in the tree. Where there is a draft, the values are the draft's. */
export interface PageSummary extends PageLocation {
  title: string;
  template: string;
  /** Set when the page is pinned to a theme. Without `showsPins`, only if that is not the site's theme. */
  theme?: string;
  state: PageState;
  private: boolean;
  hidden: boolean;
  /** Whether its own published version is public. Where that is hidden and out of reach, it is taken to be. */
  open: boolean;
  /** Whether visitors reach it: it and all its ancestors are open. */
  live: boolean;
  tags: string[];
  date?: string;
  /** Where the page sends its visitors instead of showing itself. */
  redirect?: string;
  /** Names the entry of another site that it was imported from. */
  importKey?: string;
}

export function summarise(
  fields: Fields,
  { url, path, state, open, live }: Pick<PageSummary, 'url' | 'path' | 'state' | 'open' | 'live'>,
): PageSummary {
  return {
    url,
    path,
    state,
    open,
    live,
    title: textOf(fields['title']),
    template: textOf(fields['template']),
    theme: textOf(fields['theme']) || undefined,
    private: isOn(fields['private']),
    hidden: isOn(fields['hidden']),
    tags: tagsOf(fields['tags']),
    date: textOf(fields['date']) || undefined,
    redirect: textOf(fields['url']) || undefined,
    importKey: textOf(fields['importKey']) || undefined,
  };
}
