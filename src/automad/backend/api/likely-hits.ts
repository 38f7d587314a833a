import { type Fields, mapAllStrings, type PageUrl } from '../../model/document.js';

const MOST_PAGES = 500;
/** A reply to a search has as many, so of more than these it is unknown which will be read. */
const MOST_GUESSES = 20;

/**
 * Guesses which pages a search will find, from how they were when last read. They can then be read anew beside the
 * search and not after it. A wrong guess costs a request, and changes no answer.
 */
export class LikelyHits {
  private readonly pages = new Map<PageUrl, { fields: Fields; words?: string }>();

  note(url: PageUrl, fields: Fields | undefined): void {
    this.pages.delete(url);
    if (fields) this.pages.set(url, { fields });
    if (this.pages.size > MOST_PAGES) this.pages.delete(this.pages.keys().next().value!);
  }

  of(text: string): PageUrl[] {
    const wanted = text.toLowerCase();
    const urls = [...this.pages].flatMap(([url, page]) =>
      (page.words ??= wordsIn(page.fields)).includes(wanted) ? url : [],
    );
    return urls.length > MOST_GUESSES ? [] : urls;
  }
}

function wordsIn(fields: Fields): string {
  const texts: string[] = [];
  mapAllStrings(fields, (text) => (texts.push(text), text));
  return texts.join('\n').toLowerCase();
}
