import { posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import { isRecord } from '../../common/records.js';
import type { Located, Workspace } from '../../workspace/workspace.js';
import { folderOf, type KrateConfig } from '../config/config.js';
import { COMPUTED, computedPaths, UNKNOWN_KEYS } from '../source/static-value.js';
import { DOCS_FIELDS, type Fields, fieldsOf } from './schema.js';

export const ENTRY_FILE = /\.mdx?$/;

export interface Collection {
  name: string;
  /** Undefined when the config computes it. */
  dir?: string;
  fields: Fields;
  /** True when the config computes the schema or a part of it. */
  partlyKnown?: boolean;
}

export interface Entry extends Located {
  slug: string;
}

export type PlacedCollection = Collection & { dir: string };

function folderSetting(workspace: Workspace, owner: unknown, key: string, name: string): string | undefined {
  const value = isRecord(owner) ? (owner[key] ?? owner[UNKNOWN_KEYS]) : owner;
  return value === COMPUTED ? undefined : folderOf(workspace, value, `src/content/${name}`);
}

function docsPlugin({ values }: KrateConfig): Record<string, unknown> | undefined {
  return [values['plugins']]
    .flat()
    .filter(isRecord)
    .find(({ name }) => name === 'docs');
}

/** The folder whose entries the docs plugin turns into pages. */
export function docsFolder(workspace: Workspace, config: KrateConfig): string | undefined {
  const plugin = docsPlugin(config);
  return plugin && folderSetting(workspace, plugin['options'], 'contentDir', 'docs');
}

/** The configured collections, and that of the docs plugin unless one of them has its name. */
export function collectionsOf(workspace: Workspace, config: KrateConfig): Collection[] {
  const { content } = config.values;
  const configured = Object.entries(isRecord(content) ? content : {})
    .filter(([name, value]) => name !== UNKNOWN_KEYS && (isRecord(value) || value === COMPUTED))
    .map(([name, value]) => {
      const schema = isRecord(value) ? (value['schema'] ?? value[UNKNOWN_KEYS]) : value;
      const partlyKnown = computedPaths(schema).length > 0 || undefined;
      return {
        name,
        dir: folderSetting(workspace, value, 'dir', name),
        fields: fieldsOf(schema),
        partlyKnown,
      };
    });
  if (!docsPlugin(config) || configured.some(({ name }) => name === 'docs')) return configured;
  return [...configured, { name: 'docs', dir: docsFolder(workspace, config), fields: DOCS_FIELDS }];
}

export function findCollection(workspace: Workspace, config: KrateConfig, name: string): PlacedCollection {
  const all = collectionsOf(workspace, config);
  const collection = all.find((candidate) => candidate.name === name);
  if (collection?.dir) return { ...collection, dir: collection.dir };
  const hidden = config.computed.filter((path) => /^(\*|content(\.\*)?|plugins(\.\d+)?)$/.test(path));
  const repair = `${config.file} is read, not run: write the value out, or use read_file and edit_file on the files.`;
  if (collection) throw new ToolError('UNSUPPORTED', `The folder of "${name}" is computed. ${repair}`);
  const names = all.map((candidate) => candidate.name);
  const offer =
    names.length > 0
      ? ` Choose from: ${names.join(', ')}.`
      : ` Declare it under "content" in ${config.file}.`;
  const doubt = hidden.length > 0 ? ` A computed value (${hidden.join(', ')}) may add more. ${repair}` : '';
  throw new ToolError('NOT_FOUND', `No collection "${name}".${didYouMean(name, names) || offer}${doubt}`);
}

/** Sorted by slug. */
export function listEntries(workspace: Workspace, dir: string): Entry[] {
  const start = dir === '.' ? 0 : dir.length + 1;
  return workspace
    .list({ dir })
    .filter(({ path }) => ENTRY_FILE.test(path))
    .map(({ path, real }) => ({ slug: path.slice(start, path.lastIndexOf('.')), path, real }))
    .sort((a, b) => (a.slug < b.slug ? -1 : 1));
}

export function cleanSlug(given: string): string {
  const slug = given.replace(ENTRY_FILE, '');
  if (/[\\\p{Cc}]/u.test(slug) || slug.split('/').some((part) => /^\.{0,2}$/.test(part))) {
    throw new ToolError(
      'VALIDATION',
      `${JSON.stringify(given)} is not a slug. Give a path inside the collection, such as guides/intro, without ".." or backslashes.`,
    );
  }
  return slug;
}

export function findEntry(
  workspace: Workspace,
  { name, dir }: PlacedCollection,
  given: string,
): Omit<Entry, 'real'> {
  const slug = cleanSlug(given);
  const path = ['.md', '.mdx']
    .map((extension) => posix.join(dir, slug + extension))
    .find((candidate) => workspace.kindOf(candidate) === 'file');
  if (path) return { slug, path };
  const entries = listEntries(workspace, dir);
  // An accented name has two spellings, and which one is stored depends on the system that saved it.
  const entry =
    entries.find((candidate) => candidate.slug.normalize() === slug.normalize()) ??
    entries.find((candidate) => candidate.path === given);
  if (entry) return entry;
  const hint =
    didYouMean(
      slug,
      entries.map((candidate) => candidate.slug),
    ) || ' read_content without a slug lists them.';
  throw new ToolError('NOT_FOUND', `No entry "${slug}" in ${name}.${hint}`);
}
