import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { contentOf, type Fields, type PageUrl, revisionOf, textOf, timeStamp } from '../../model/document.js';
import { childUrl, lastSegment, parentUrl } from '../../model/page-urls.js';
import { freeName, LONGEST_NAME, slugOf } from '../../model/slug.js';
import { noSuchPage, openPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { createdUrl, type CreateStep } from '../../steps/tree-steps.js';
import { type Visibility, visibilityOf } from '../../steps/visibility.js';
import { withWorkingReferences } from '../documents/new-content.js';
import { namesInTheWay, refuseRedirectAsParent } from '../redirects/redirect-pages.js';
import { mergePageFields, type PageValues, sentFields, slugOfTitle } from './page-fields.js';
import { usualTemplate } from './templates.js';

export interface CreateArguments extends PageValues {
  target_url?: string;
  url?: string;
  publish?: boolean;
}

export interface CreatePreview {
  notes?: string[];
}

export interface CreateReply extends Visibility, CreatePreview {
  ok: true;
  url: PageUrl;
  revision: string;
}

type CreatePlan = AtomicPlan<CreateStep, CreateReply, CreatePreview>;

function creationPlan(site: AutomadSite, summary: string, step: CreateStep, notes: string[]): CreatePlan {
  const noted: CreatePreview = { notes: notes.length > 0 ? notes : undefined };
  return {
    summary,
    target: createdUrl(step),
    preview: noted,
    steps: [step],
    async reply([done = step]) {
      const url = createdUrl(done);
      return {
        ok: true,
        url,
        ...(await visibilityOf(site, url, done.versions)),
        revision: revisionOf(done.versions),
        ...noted,
      };
    },
  };
}

export async function planCreate(
  args: CreateArguments,
  site: AutomadSite,
  { now }: Planning,
): Promise<CreatePlan> {
  const given = args.target_url ?? args.url;
  if (given === undefined)
    throw new ToolError('VALIDATION', 'target_url is required: the parent page, such as / or /blog.');
  const parent = pageUrl(given);
  const above = await site.backend.summary(parent, { recent: true });
  if (!above) throw await noSuchPage(site, parent);
  await refuseRedirectAsParent(site, parent);
  const sent = sentFields(args);
  if (!('title' in sent)) throw new ToolError('VALIDATION', 'title is required.');

  const defaults = {
    date: timeStamp(now),
    ...(!('template' in sent) && (await usualTemplate(site, parent))),
  };
  const { fields, notes } = await mergePageFields(site, contentOf(defaults), sent);
  const wanted = textOf(fields['slug']) || slugOfTitle(fields);
  // A write learns from Automad that a name has been taken since, but a preview has to look.
  const taken = await namesInTheWay(site, { parent, name: wanted }, { recent: site.writing });
  const name = freeName(wanted, taken);
  if (name !== wanted) {
    const clash = `${childUrl(parent, wanted)} is taken`;
    if (fields['slug']) throw new ToolError('CONFLICT', `${clash}. Choose another slug, such as ${name}.`);
    notes.push(`${clash}, so this page is at ${childUrl(parent, name)}.`);
  }
  if (parent === '/' && (await site.backend.facts({ recent: true })).i18n)
    notes.push('Language routing is on, so a top-level page is a language. Other pages belong below one.');
  const linked = await withWorkingReferences(site, {}, fields, {
    at: { url: childUrl(parent, name), path: `${above.path}${name}/` },
    lenient: args.publish === false,
  });
  const page = { ...linked.fields, slug: name };
  const versions = args.publish === false ? { draft: page } : { published: page };
  const step: CreateStep = { kind: 'page-create', place: { parent, name }, versions, draftBy: site.caller };
  return creationPlan(site, `Create ${createdUrl(step)}`, step, [...notes, ...linked.notes]);
}

/** The copy is a draft, so that visitors never meet the same page twice by accident. */
export async function planDuplicate(args: { url: string }, site: AutomadSite): Promise<CreatePlan> {
  const source = await openPage(site, args.url);
  if (source.ref === '/')
    throw new ToolError(
      'VALIDATION',
      'Automad cannot duplicate the home page. Get it and create a page from its fields.',
    );
  const parent = parentUrl(source.ref);
  const folder = slugOf(lastSegment((await site.backend.summary(source.ref))?.path ?? source.ref), {
    longest: LONGEST_NAME - '-copy-99'.length,
  });
  const name = freeName(`${folder}-copy`, await site.backend.takenNames(parent, { recent: true }));
  const title = `${textOf(source.fields['title'])} Copy`;
  const draft: Fields = contentOf({ ...source.fields, title, slug: name, importKey: '' });
  const step: CreateStep = {
    kind: 'page-create',
    place: { parent, name },
    versions: { draft },
    filesOf: source.ref,
    draftBy: source.foreignDraft ? undefined : site.caller,
  };
  return creationPlan(site, `Duplicate ${source.ref}`, step, []);
}
