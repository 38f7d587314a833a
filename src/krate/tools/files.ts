import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { textOrEmpty } from '../../actions/declare.js';
import { describeError, ToolError } from '../../common/errors.js';
import { sha256 } from '../../common/hash.js';
import { didYouMean } from '../../common/near-matches.js';
import { firstFew, pageOf, REPLY_CHARACTERS } from '../../common/paging.js';
import { literalGroups } from '../../workspace/policy.js';
import { isBinary } from '../../workspace/text-file.js';
import type { KrateProject } from '../project/project.js';
import { readAction, writeAction } from './declare.js';
import {
  type FileFacts,
  type FilePlan,
  filePlan,
  stretchOf,
  type Window,
  windowArguments,
} from './replies.js';
import { existingFile, newTarget } from './targets.js';

const MOST_FILES = 100;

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
export function globMatcher(glob: string, dir: string = '.'): (path: string) => boolean {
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
  description: "List the project's files, to see what exists. Dependencies and build output are left out.",
  input: {
    dir: z.string().optional().describe('Only this folder'),
    glob: z.string().max(500).optional().describe('Such as src/**/*.tsx or *.css'),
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
  sha256: string;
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

async function readFile(
  project: KrateProject,
  given: string,
  window: Window,
): Promise<TextFile | BinaryFile> {
  const path = await existingFile(project, given, 'read');
  const bytes = project.workspace.read(path);
  if (isBinary(bytes))
    return { path, binary: true, bytes: bytes.length, message: 'Not UTF-8 text, so it is not shown.' };
  const { text, next } = stretchOf(project.shownText(path, bytes), window);
  return {
    path,
    language: languageOf(path),
    bytes: bytes.length,
    sha256: sha256(bytes),
    truncated: next !== undefined,
    content: text,
    next,
  };
}

export const readFileTool = readAction({
  name: 'read_file',
  description: 'Read one text file of any kind. Secrets such as .env are refused.',
  input: { path: z.string().describe('Relative to the project'), ...windowArguments('characters') },
  run: (args, project) => readFile(project, args.path, args),
});

export interface Files {
  files: (TextFile | BinaryFile | { path: string; error: string })[];
  count: number;
  /** The paths for which the reply had no room. */
  unread?: string[];
}

export const readFilesTool = readAction({
  name: 'read_files',
  description: 'Read several files in one call. Those that do not fit the reply are named under "unread".',
  input: {
    paths: z.array(z.string()).max(MOST_FILES).optional().describe('Paths or /routes'),
    path: z.string().optional().describe('One more'),
  },
  async run({ paths = [], path }, project): Promise<Files> {
    const wanted = [...new Set([...paths, path ?? ''])].filter(Boolean);
    if (wanted.length === 0)
      throw new ToolError('VALIDATION', 'paths is required (a list of paths or /routes).');
    const [files, unread]: [Files['files'], string[]] = [[], []];
    let room = 2 * REPLY_CHARACTERS;
    for (const given of wanted) {
      const file = await readFile(project, given, {}).catch((error: unknown) => ({
        path: given,
        error: project.withoutRoot(describeError(error).message),
      }));
      const { length } = JSON.stringify(file);
      if (length > room && files.length > 0) {
        unread.push(given);
      } else {
        files.push(file);
        room -= length;
      }
    }
    return { files, count: files.length, unread: unread.length > 0 ? unread : undefined };
  },
});

const targetArgument = z.string().describe('A path or a /route');

export const createFileTool = writeAction({
  name: 'create_file',
  description: 'Create any new text file, with its folders. It never overwrites, and code must parse.',
  effect: 'additive',
  input: { path: targetArgument, content: textOrEmpty().describe('Its text') },
  async plan(args, project, { changes }): Promise<FilePlan> {
    const path = await newTarget(project, args.path);
    await changes.create(path, args.content);
    return filePlan(changes, `Create ${path}`, { path });
  },
});

export interface DeleteFacts extends FileFacts {
  importers?: string[];
}

export const deleteFileTool = writeAction({
  name: 'delete_file',
  description: 'Delete one file. The reply names the files that import it or link to it.',
  effect: 'destructive',
  input: { path: targetArgument },
  async plan(args, project, { changes }): Promise<FilePlan<DeleteFacts>> {
    const path = await existingFile(project, args.path, 'write');
    changes.delete(path);
    const importers = firstFew(changes.before.importersOf(changes.nameOf(path)));
    return filePlan(changes, `Delete ${path}`, { path, importers });
  },
});
