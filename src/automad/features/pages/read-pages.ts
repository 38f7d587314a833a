import { ToolError } from '../../../common/errors.js';
import type { Version } from '../../backend/rendering.js';
import { fieldInParts, type FittedFields, withinLimit } from '../../content/field-parts.js';
import { shownFields } from '../../content/field-values.js';
import { plainTextOf } from '../../content/plain-text.js';
import {
  type Fields,
  hidesPublished,
  type PageState,
  type PageUrl,
  readable,
  revisionOf,
  stateOf,
  textOf,
} from '../../model/document.js';
import { lastSegment } from '../../model/page-urls.js';
import { type OpenDocument, openPage } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export interface GetArguments {
  url: string;
  format?: 'markdown' | 'blocks';
  field?: string;
  version?: Version;
  offset?: number;
}

export interface PageContent extends FittedFields {
  url: PageUrl;
  title: string;
  template: string;
  state: PageState;
  revision: string;
}

function publishedFields(page: OpenDocument<PageUrl>): Fields {
  const fields = readable(page.published);
  if (fields) return fields;
  if (!hidesPublished(page))
    throw new ToolError(
      'NOT_FOUND',
      `${page.ref} has never been published. Leave version out to get its draft.`,
    );
  throw new ToolError(
    'UNSUPPORTED',
    `A draft is waiting for ${page.ref}, and a live site does not give out the fields behind one. format: "html" with this version shows what visitors get.`,
  );
}

export async function getPage(
  { url, format = 'markdown', field, version, offset }: GetArguments,
  site: AutomadSite,
): Promise<PageContent> {
  const page = await openPage(site, url);
  const fields = version === 'published' ? publishedFields(page) : page.fields;
  const context = { version: await site.backend.version() };
  const omit = ['title', 'template', ...(fields['slug'] === lastSegment(page.ref) ? ['slug'] : [])];
  const names = Object.keys(fields).filter((name) => !name.startsWith(':'));
  if (field !== undefined && !names.includes(field)) {
    throw new ToolError('NOT_FOUND', `${page.ref} has nothing in ${field}. Its fields: ${names.join(', ')}.`);
  }
  return {
    url: page.ref,
    title: plainTextOf(textOf(fields['title'])),
    template: textOf(fields['template']),
    state: stateOf(page),
    revision: revisionOf(page),
    ...(field === undefined
      ? withinLimit(shownFields(fields, format, context, omit), offset)
      : fieldInParts(field, shownFields({ [field]: fields[field] }, format, context)[field], offset)),
  };
}
