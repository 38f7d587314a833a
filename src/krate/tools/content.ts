import { posix } from 'node:path';
import * as z from 'zod';
import { textOrEmpty } from '../../actions/declare.js';
import type { FileChanges } from '../../changes/file-steps.js';
import { ToolError } from '../../common/errors.js';
import { firstFew, REPLY_CHARACTERS } from '../../common/paging.js';
import { decodeText } from '../../workspace/text-file.js';
import {
  cleanSlug,
  type Entry,
  findCollection,
  findEntry,
  listEntries,
  type PlacedCollection,
} from '../content/collections.js';
import { faultsOf } from '../content/entry-gate.js';
import { withFrontmatter } from '../content/frontmatter-edit.js';
import { looksLikeFrontmatter, readFrontmatter } from '../content/frontmatter.js';
import { shownFields } from '../content/schema.js';
import type { KrateProject } from '../project/project.js';
import { readAction, writeAction } from './declare.js';
import {
  type FilePlan,
  filePlan,
  fitted,
  pageOfRows,
  type Shortened,
  type Window,
  windowArguments,
} from './replies.js';
import { chooseMode, editArguments, replaced } from './targets.js';

const LONGEST_DATA = REPLY_CHARACTERS / 2;

const collectionArgument = z.string().describe('Name of the collection');
const slugArgument = z.string().describe('Path in the collection, without extension');
const dataArgument = z.record(z.string(), z.unknown()).optional();

export interface EntryRow {
  slug: string;
  path: string;
  /** The frontmatter. */
  data?: Record<string, unknown>;
  warnings?: string[];
}

export interface EntryDetail extends EntryRow, Shortened {
  collection: string;
  content?: string;
  body?: string;
  html?: string;
}

export interface EntryList {
  collection: string;
  fields?: Record<string, unknown>;
  total: number;
  entries: EntryRow[];
  next?: number;
}

/** `legacy` is the config's. */
type OpenCollection = PlacedCollection & { legacy: boolean };

async function openCollection(project: KrateProject, name: string): Promise<OpenCollection> {
  const config = await project.config();
  return { ...findCollection(project.workspace, config, name), legacy: config.legacy };
}

/** An entry for a reply, and what is wrong with it. A mark would change how its YAML reads, so it is masked last. */
function describeEntry(
  project: KrateProject,
  path: string,
  collection: OpenCollection,
): Pick<EntryRow, 'data' | 'warnings'> & { content: string; body: string } {
  const text = decodeText(project.workspace.read(path), path);
  const { content, ...frontmatter } = project
    .masking()
    .value({ ...readFrontmatter(text, collection.legacy), content: text });
  const { data, body } = frontmatter;
  const fits = JSON.stringify(data).length <= LONGEST_DATA;
  const faults = [
    ...faultsOf(frontmatter, collection),
    ...(fits ? [] : ['The frontmatter is too long to show as data.']),
  ];
  return { data: fits ? data : undefined, content, body, warnings: firstFew(faults) };
}

/** One unreadable entry must not hide the others. */
function entryRow(project: KrateProject, collection: OpenCollection, { slug, path }: Entry): EntryRow {
  try {
    const { data, warnings } = describeEntry(project, path, collection);
    return { slug, path, data: data && Object.keys(data).length > 0 ? data : undefined, warnings };
  } catch (error) {
    if (error instanceof ToolError) return { slug, path, warnings: [error.message] };
    throw error;
  }
}

async function entryDetail(
  project: KrateProject,
  collection: OpenCollection,
  given: string,
  window: Window,
): Promise<EntryDetail> {
  const { slug, path } = findEntry(project.workspace, collection, given);
  const { content, data, body, warnings } = describeEntry(project, path, collection);
  const renders = path.endsWith('.md') && content.length <= (window.limit ?? REPLY_CHARACTERS);
  const html = renders ? await (await import('marked')).marked.parse(body) : undefined;
  return {
    collection: collection.name,
    slug,
    path,
    data,
    warnings,
    ...fitted({ content, body, html }, window),
  };
}

export const readContentTool = readAction({
  name: 'read_content',
  description: "List a content collection's fields and entries or, with slug, read one entry.",
  input: {
    collection: collectionArgument,
    slug: slugArgument.optional(),
    ...windowArguments('entries, or characters of one,'),
  },
  async run({ slug, ...args }, project): Promise<EntryDetail | EntryList> {
    const collection = await openCollection(project, args.collection);
    if (slug) return entryDetail(project, collection, slug, args);
    const entries = listEntries(project.workspace, collection.dir);
    const { total, items, next } = await pageOfRows(entries, args, (entry) =>
      entryRow(project, collection, entry),
    );
    return {
      collection: collection.name,
      fields: shownFields(collection.fields),
      total,
      entries: items,
      next,
    };
  },
});

/** A body starts after a blank line and ends with a line break, unless it says otherwise itself. */
function spaced(body: string, gap: string): string {
  // Visitors would see these keys as text, and a "draft: true" among them would hide nothing.
  if (looksLikeFrontmatter(body))
    throw new ToolError(
      'VALIDATION',
      'body starts with frontmatter. Pass its keys in data, and the rest in body.',
    );
  return body === '' ? '' : `${/^\r?\n/.test(body) ? '' : gap}${body}${body.endsWith('\n') ? '' : '\n'}`;
}

/** Adds a new entry to a change, and returns its path. */
export async function planEntry(
  project: KrateProject,
  changes: FileChanges,
  collection: PlacedCollection,
  given: string,
  data: Record<string, unknown> = {},
  body: string = '',
): Promise<string> {
  const slug = cleanSlug(given);
  const folded = (name: string): string => name.normalize().toLowerCase();
  const rival = listEntries(project.workspace, collection.dir).find(
    (entry) => folded(entry.slug) === folded(slug),
  );
  if (rival)
    throw new ToolError(
      'CONFLICT',
      `${rival.path} exists already. Use edit_content, or choose another slug.`,
    );
  const path = posix.join(collection.dir, `${slug}${given.endsWith('.mdx') ? '.mdx' : '.md'}`);
  const text = withFrontmatter('', data, spaced(body, Object.keys(data).length > 0 ? '\n' : ''));
  await changes.create(path, text);
  return path;
}

export const createContentTool = writeAction({
  name: 'create_content',
  description: "Create an entry of a collection. Its frontmatter is checked against the collection's schema.",
  effect: 'additive',
  input: {
    collection: collectionArgument,
    slug: slugArgument,
    data: dataArgument.describe('Frontmatter'),
    body: z.string().optional().describe('Markdown'),
  },
  async plan({ slug, data, body, ...args }, project, { changes }): Promise<FilePlan> {
    const path = await planEntry(
      project,
      changes,
      await openCollection(project, args.collection),
      slug,
      data,
      body,
    );
    return filePlan(changes, `Create ${path}`, { path });
  },
});

export const editContentTool = writeAction({
  name: 'edit_content',
  description:
    'Edit an entry in one of three ways: data and/or body, find and replace, or content. The result is checked against the schema.',
  effect: 'edit',
  gates: 'valid-entries',
  input: {
    collection: collectionArgument,
    slug: slugArgument,
    data: dataArgument.describe('Frontmatter keys to set; null removes one'),
    body: textOrEmpty().optional().describe('The new Markdown body'),
    ...editArguments,
  },
  async plan({ data = {}, ...args }, project, { changes }): Promise<FilePlan> {
    const collection = await openCollection(project, args.collection);
    const { path } = findEntry(project.workspace, collection, args.slug);
    const before = decodeText(project.workspace.read(path), path);
    // An empty body beside an empty content or replace comes from a client that fills in every argument.
    const filledIn = args.body === '' && (args.content !== undefined || args.replace !== undefined);
    const body = filledIn ? undefined : args.body;
    const mode = chooseMode({ 'data and/or body': Object.keys(data).length > 0 || body !== undefined }, args);
    const former = readFrontmatter(before).body;
    const newBody =
      body === undefined || body === former ? undefined : spaced(body, /^(\r?\n)?/.exec(former)![0]);
    const text =
      mode === 'content'
        ? args.content!
        : mode === 'find'
          ? replaced(changes.text(path)!, path, args).text
          : withFrontmatter(before, data, newBody, collection.legacy);
    await changes.write(path, text);
    return filePlan(changes, `Update ${path}`, { path });
  },
});
