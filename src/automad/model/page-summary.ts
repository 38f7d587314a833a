import { type Fields, isOn, tagsOf, textOf } from './document.js';
import type { PageSummary } from '../backend/backend.js';

export function summarise(
  fields: Fields,
  { url, path, state, live }: Pick<PageSummary, 'url' | 'path' | 'state' | 'live'>,
): PageSummary {
  return {
    url,
    path,
    state,
    live,
    title: textOf(fields['title']),
    template: textOf(fields['template']),
    theme: textOf(fields['theme']) || undefined,
    private: isOn(fields['private']),
    hidden: isOn(fields['hidden']),
    tags: tagsOf(fields['tags']),
    date: textOf(fields['date']) || undefined,
    redirect: textOf(fields['url']) || undefined,
  };
}
