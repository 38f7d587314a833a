import type { Place } from '../../../audit/findings.js';
import type { Fault } from '../../../audit/rules.js';
import { findInSources, type Match } from '../../../audit/source-search.js';
import { type CheckedPage, partsShownOn, type SiteWide, sourcesOf } from './content.js';
import { META_FIELDS } from './stored-rules.js';
import type { Template, Themes } from './themes.js';

const HEAD_TAGS = {
  title: /<title\b[^<>]*>([^]{0,300}?)<\/title>/i,
  description: /(<meta\b[^<>]*name="description"[^<>]*>)/i,
};

/** Traces what is wrong with a rendered page back to a block, a field or a line of the theme. */
export class Locator {
  /** A theme's fault shows on many pages, and is looked up once for each template. */
  private readonly inTemplates = new Map<string, Match | undefined>();
  private content?: { page: CheckedPage; sources: ReturnType<typeof sourcesOf> };

  constructor(
    private readonly themes: Themes,
    private readonly siteWide: SiteWide,
  ) {}

  /** With no trace in the content or in a file, it is the page's template. */
  placeOf(fault: Fault, page: CheckedPage): Place {
    const template = this.themes.templateOf(page);
    if (fault.about) return this.headPlace(fault, fault.about, page, template);
    if (!fault.element && !fault.text) return template.place;
    if (this.content?.page !== page)
      this.content = { page, sources: partsShownOn(page, this.siteWide).flatMap(sourcesOf) };
    // Links lead to the first element with an id, so a later one gives way.
    const sources =
      fault.rule === 'a11y/duplicate-id' ? this.content.sources.toReversed() : this.content.sources;
    const [inContent, inTheme] = [findInSources(sources, fault), this.inTheme(fault, template)];
    return (
      (inContent && inContent.score >= (inTheme?.score ?? -Infinity) ? inContent : inTheme)?.place ??
      template.place
    );
  }

  /** Only where the theme spells the element out, rather than printing some field. */
  literalPlaceInTheme(fault: Fault, page: CheckedPage): Place | undefined {
    const template = this.themes.templateOf(page);
    const { href, src } = fault.element?.attributes ?? {};
    const isSpelledOut = template.sources.some(({ text }) => text.includes(`"${href ?? src}"`));
    return isSpelledOut ? this.inTheme(fault, template)?.place : undefined;
  }

  private inTheme(fault: Fault, template: Template): Match | undefined {
    const key = JSON.stringify([template.place, fault.element, fault.text]);
    if (!this.inTemplates.has(key)) this.inTemplates.set(key, findInSources(template.sources, fault));
    return this.inTemplates.get(key);
  }

  /** Automad makes the title and the description from the page's fields, unless the theme writes the tag. */
  private headPlace(
    fault: Fault,
    about: keyof typeof HEAD_TAGS,
    page: CheckedPage,
    { sources }: Template,
  ): Place {
    const { url } = page.summary;
    for (const source of sources) {
      const [tag, inside] = HEAD_TAGS[about].exec(source.text) ?? [];
      if (!tag || source.text.slice(0, source.text.indexOf(tag)).includes('<svg')) continue;
      const names = Array.from(inside!.matchAll(/@\{\s*([+\w]+)/g), ([, name]) => name!).filter(
        (name) => name !== 'sitename',
      );
      const field = names.find((name) => name in page.fields) ?? names[0];
      return field ? { url, field } : findInSources([source], { ...fault, text: tag })!.place;
    }
    const field = META_FIELDS[about];
    const isShared =
      !(field in page.fields) && this.siteWide.shared.some(({ place }) => place.field === field);
    return isShared ? { document: 'shared', field } : { url, field };
  }
}
