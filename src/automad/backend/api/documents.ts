import { ToolError, UncertainError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import {
  asStored,
  type Document,
  documentOf,
  type DocumentRef,
  type Fields,
  HIDDEN,
  isOn,
  isPage,
  type PageUrl,
  textOf,
} from '../../model/document.js';
import { lastSegment, parentUrl, reservedAtTop } from '../../model/page-urls.js';
import { dataOf, type Envelope } from './envelope.js';
import { queryPages } from './page-listing.js';
import type { ApiSession } from './session.js';

/** Many routes answer 200 when they did nothing, so each needs its own sign of success. */
export function requireSign<T>(sign: T, route: string): NonNullable<T> {
  if (!sign) throw new UncertainError(`Automad did not confirm ${route}.`);
  return sign;
}

/** The page that a reply sends the dashboard to. */
export function redirectedPage({ redirect }: Envelope): PageUrl | undefined {
  return (new URLSearchParams(redirect?.split('?')[1]).get('url') as PageUrl | null) ?? undefined;
}

/** The reply does not name a page's folder, which is its URL's last segment unless that was reserved. */
function folderName(url: PageUrl, storedSlug: string, version: string): string {
  const numbered =
    parentUrl(url) === '/' && reservedAtTop(version).includes(storedSlug) && url === `/${storedSlug}-1`;
  return numbered ? storedSlug : lastSegment(url);
}

function controllerOf(ref: DocumentRef): { controller: string; target: Fields } {
  if (isPage(ref)) return { controller: 'page', target: { url: ref } };
  return { controller: ref === 'shared' ? 'shared' : 'component', target: {} };
}

/** Such as "acme/blog/post", or "post" for a page that follows the site's theme. */
export function themeTemplateOf({ theme, template }: Fields): string {
  // Automad splits this at the last slash, and trims the blank that stands for no template.
  return textOf(theme) ? `${textOf(theme)}/${textOf(template) || ' '}` : textOf(template);
}

function saveBody(ref: DocumentRef, fields: Fields): Fields {
  if (ref === 'components') return { components: fields['components'] ?? [] };
  if (ref === 'shared') return { data: fields };
  const { slug } = fields;
  return {
    url: ref,
    // A trailing hyphen, which Automad trims, stops it from making a new slug out of the title.
    data: { ...fields, private: isOn(fields['private']), ...(ref !== '/' && { slug: `${textOf(slug)}-` }) },
    theme_template: themeTemplateOf(fields),
  };
}

/** The four requests that pages, shared data and components have in common. */
export class ApiDocuments {
  /** The theme fields of each template whose page has been read, by "theme/template". */
  readonly templateFields = new Map<string, string[]>();
  /** Pages whose draft, when last read, would publish to the slug that `read` reported. */
  readonly pinnedDrafts = new Set<DocumentRef>();
  /** The fields that the dashboard offers, for each document with a draft that has been read. */
  readonly offeredFields = new Map<DocumentRef, string[]>();

  constructor(private readonly session: ApiSession) {}

  /** One request, which does not tell whether anything is published behind a draft. */
  async look(ref: DocumentRef, lock: Fields = {}, besideWrite?: boolean): Promise<Document | undefined> {
    const { controller, target } = controllerOf(ref);
    const envelope = await this.session.read(`${controller}/data`, { ...target, ...lock }, besideWrite);
    if (envelope.code === 404) return undefined;
    const data = dataOf(envelope);
    if (ref !== 'components' && !isRecord(data['fields'])) {
      throw new ToolError('NETWORK', `Automad's reply for ${ref} holds no fields. Try again.`);
    }
    const all: Fields =
      ref === 'components'
        ? { components: [], ...data }
        : { ...(data['fields'] as Fields), ...dataOf({ code: 200, data: data['unused'] }) };
    const fields = asStored(all);
    const hasDraft = all[':publicationState'] === 'draft';
    if (hasDraft)
      this.offeredFields.set(
        ref,
        Object.keys(all).filter((name) => !name.startsWith(':')),
      );
    const document = documentOf(hasDraft ? { draft: fields, published: HIDDEN } : { published: fields });
    if (!isPage(ref)) return document;

    await this.noteTemplateFields(data, fields);
    // Automad shows a hand-written page without a title under its name, but refuses to save it so.
    fields['title'] ??=
      lastSegment(ref)
        .replaceAll('-', ' ')
        .replace(/\b\w/g, (letter) => letter.toUpperCase()) || 'Home';
    const slug = textOf(fields['slug']);
    this.pinnedDrafts[hasDraft && slug ? 'add' : 'delete'](ref);
    if (ref !== '/' && !(hasDraft && slug))
      fields['slug'] = folderName(ref, slug, (await this.session.signedIn()).version);
    return document;
  }

  /** Adds what the site tells about the published version behind a draft. */
  async completed(ref: DocumentRef, document: Document | undefined): Promise<Document | undefined> {
    if (!document?.draft) return document;
    const { controller, target } = controllerOf(ref);
    const state = dataOf(await this.session.read(`${controller}/get-publication-state`, target));
    const publishedAt = textOf(state['lastPublished']);
    // A page that was published by hand has no time stamp to show for it, but visitors see it.
    const wasPublished =
      publishedAt || !isPage(ref) || (await queryPages(this.session, 'visitor', ['title'], ref)).has(ref);
    return { ...document, published: wasPublished ? HIDDEN : undefined, publishedAt };
  }

  /** Replaces the draft. Automad drops a draft that equals the published version. */
  async save(ref: DocumentRef, fields: Fields, lock: Fields = {}): Promise<void> {
    const route = `${controllerOf(ref).controller}/data`;
    const envelope = await this.session.write(route, { ...saveBody(ref, fields), ...lock });
    if (envelope.code === 404) throw new ToolError('NOT_FOUND', `No page at ${ref}.`);
    // The same route reads when it finds no data in the request.
    requireSign(!('fields' in dataOf(envelope) || 'components' in dataOf(envelope)), route);
  }

  /** Returns where the document is afterwards. */
  async publish(ref: DocumentRef, lock: Fields): Promise<DocumentRef> {
    const { controller, target } = controllerOf(ref);
    const envelope = await this.session.write(`${controller}/publish`, { ...target, ...lock });
    requireSign(envelope.success, `${controller}/publish`);
    return redirectedPage(envelope) ?? ref;
  }

  async discard(ref: DocumentRef, lock: Fields = {}): Promise<void> {
    const { controller, target } = controllerOf(ref);
    const route = `${controller}/discard-draft`;
    requireSign((await this.session.write(route, { ...target, ...lock })).reload, route);
  }

  private async noteTemplateFields(data: Fields, fields: Fields): Promise<void> {
    const { about } = await this.session.signedIn();
    const reserved = new Set(Object.values(about['reservedFields'] ?? {}));
    const siteTheme = textOf((data['shared'] as Fields | undefined)?.['theme']);
    const theme = textOf(fields['theme']) || siteTheme;
    const names = Object.keys(data['fields'] as Fields).filter((name) => !reserved.has(name));
    for (const key of theme === siteTheme ? [theme, ''] : [theme]) {
      this.templateFields.set(`${key}/${textOf(fields['template'])}`, names);
    }
  }
}
