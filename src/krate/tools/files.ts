import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { textOrEmpty } from '../../actions/declare.js';
import { diffText, unifiedDiff } from '../../changes/diff.js';
import { diffOfFile, FileChanges } from '../../changes/file-steps.js';
import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import { firstFew, pageOf } from '../../common/paging.js';
import { literalGroups } from '../../workspace/policy.js';
import { decodeText, isBinary } from '../../workspace/text-file.js';
import { linkersOf } from '../project/links.js';
import type { KrateProject } from '../project/project.js';
import { ImportIndex } from '../project/relink.js';
import { readAction, writeAction } from './declare.js';
import { type FileFacts, type FilePlan, filePlan, stretchOf, windowArguments } from './replies.js';
import { existingFile, newTarget } from './targets.js';

const LANGUAGES: [RegExp, string][] = [
  [/^[cm]?ts$/, 'typescript'],
  [/^[cm]?js$/, 'javascript'],
  [/^md$/, 'markdown'],
  [/^ya?ml$/, 'yaml'],
  [/^([jt]sx|mdx|s?css|less|json|html|svg|xml|toml|go|sh)$/, '$&'],
];

function languageOf(path: string): string {
  const extension = posix.extname(path).slice(1).toLowerCase();
  const known = LANGUAGES.find(([pattern]) => pattern.test(extension));
  return known ? extension.replace(...known) : 'text';
}

async function refuseMissingFolder(project: KrateProject, dir: string): Promise<void> {
  if (project.workspace.kindOf(dir) === 'folder') return;
  const folders = new Set((await project.files()).map(({ path }) => posix.dirname(path)));
  throw new ToolError('NOT_FOUND', `No folder at ${dir}.${didYouMean(dir, folders)}`);
}

/** A glob may start at the root or at `dir`: to know only one would answer the other with an empty list. */
function globMatcher(glob: string, dir: string = '.'): (path: string) => boolean {
  const pattern = glob.includes('/') ? glob.replace(/^\/+/, '') : `**/${glob}`;
  const matches = picomatch(literalGroups(pattern || '**'), { dot: true });
  const start = posix.join(dir, '/').replace(/^\.\//, '').length;
  return (path) => matches(path) || (start > 0 && !glob.startsWith('!') && matches(path.slice(start)));
}

export interface FileList {
  files: string[];
  count: number;
  truncated: boolean;
  total?: number;
  next?: number;
  denied?: string[];
}

export const listFilesTool = readAction({
  name: 'list_files',
  description: "List the project's files, without dependencies and build output.",
  input: {
    dir: z.string().optional().describe('Only this folder'),
    glob: z
      .string()
      .max(500)
      .optional()
      .describe('From the root or dir, such as src/**/*.tsx. Without a slash: any depth'),
    recursive: z.boolean().optional().describe('Default true'),
    includeDenied: z.boolean().optional().describe('Also name the files that the policy refuses'),
    ...windowArguments('paths'),
  },
  async run({ glob, offset, limit, ...options }, project): Promise<FileList> {
    if (options.dir) await refuseMissingFolder(project, options.dir);
    const matches = glob && globMatcher(glob, options.dir);
    const files = (await project.files(options)).filter(({ path }) => !matches || matches(path));
    const { total, items, next } = pageOf(
      files.map(({ path }) => path),
      offset,
      limit,
    );
    const denied = files.slice(offset, next).flatMap((file) => (file.denied ? file.path : []));
    const truncated = next !== undefined;
    return {
      files: items,
      count: items.length,
      truncated,
      ...(truncated && { total, next }),
      denied: firstFew(denied),
    };
  },
});

export interface TextFile {
  path: string;
  language: string;
  bytes: number;
  truncated: boolean;
  content: string;
  next?: number;
}

export interface BinaryFile {
  path: string;
  binary: true;
  bytes: number;
  message: string;
}

export const readFileTool = readAction({
  name: 'read_file',
  description: 'Read a text file. Secrets such as .env are refused.',
  input: { path: z.string().describe('Relative to the project'), ...windowArguments('characters') },
  async run(args, project): Promise<TextFile | BinaryFile> {
    const path = await existingFile(project, args.path, 'read');
    const bytes = project.workspace.read(path);
    if (isBinary(bytes))
      return { path, binary: true, bytes: bytes.length, message: 'Not UTF-8 text, so it is not shown.' };
    const { text, next } = stretchOf(decodeText(bytes, path), args);
    return {
      path,
      language: languageOf(path),
      bytes: bytes.length,
      truncated: next !== undefined,
      content: text,
      next,
    };
  },
});

const targetArgument = z.string().describe('Path relative to the project, or a /route');

export const createFileTool = writeAction({
  name: 'create_file',
  description: 'Create a text file and its folders. It never overwrites, and code must parse.',
  effect: 'additive',
  input: { path: targetArgument, content: textOrEmpty().describe('Its text') },
  async plan(args, project, { blobs }): Promise<FilePlan> {
    const path = await newTarget(project, args.path);
    const changes = new FileChanges(project.workspace, blobs);
    await changes.create(path, args.content);
    return filePlan(changes, `Create ${path}`, { path });
  },
});

export interface DeleteFacts extends FileFacts {
  importers?: string[];
  brokenLinksIn?: string[];
}

export const deleteFileTool = writeAction({
  name: 'delete_file',
  description: 'Delete one file. The reply names the files that import it or link to it.',
  effect: 'destructive',
  input: { path: targetArgument },
  async plan(args, project, { blobs }): Promise<FilePlan<DeleteFacts>> {
    const path = await existingFile(project, args.path, 'write');
    const changes = new FileChanges(project.workspace, blobs);
    changes.delete(path);
    const importers = await (await ImportIndex.of(project)).importersOf(changes.steps[0]!.path);
    return filePlan(changes, `Delete ${path}`, {
      path,
      importers: firstFew(importers.map((importer) => importer.path)),
      brokenLinksIn: firstFew(await linkersOf(project, path)),
    });
  },
});

export interface MoveFacts extends FileFacts {
  updatedImports?: string[];
  brokenLinksIn?: string[];
}

export const moveFileTool = writeAction({
  name: 'move_file',
  description:
    'Move or rename one file, and rewrite the imports in it and of it. Links to it are named, not rewritten.',
  effect: 'destructive',
  input: { from: targetArgument, to: z.string().describe('A new path or /route') },
  async plan(args, project, { blobs }): Promise<FilePlan<MoveFacts>> {
    const { workspace } = project;
    const given = await existingFile(project, args.from, 'write');
    const changes = new FileChanges(workspace, blobs);
    changes.move(given, await newTarget(project, args.to, given));
    const [to, from] = changes.steps.map(({ path }) => path) as [string, string];
    const bytes = workspace.read(from);
    const text = isBinary(bytes) ? undefined : decodeText(bytes, from);
    const relinked = await (await ImportIndex.of(project)).relink(from, to, text);
    for (const [path, newText] of relinked) await changes.write(path, newText);

    // A move shown as a deletion and a creation would bury the few lines that change.
    const own = relinked.has(to)
      ? unifiedDiff(to, bytes.toString(), changes.current(to)!.toString()).diff
      : '';
    const others = changes.steps
      .filter(({ path }) => path !== from && path !== to)
      .map((step) => `diff --git a/${step.path} b/${step.path}\n${diffText(diffOfFile(step, blobs))}`);
    const updated = firstFew([...relinked.keys()].filter((path) => path !== to));
    return {
      ...filePlan(changes, `Move ${from} to ${to}`, {
        path: to,
        updatedImports: updated,
        brokenLinksIn: firstFew(await linkersOf(project, from, to)),
      }),
      diff: `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n${own.replace(`--- a/${to}`, () => `--- a/${from}`)}${others.join('')}`,
    };
  },
});
