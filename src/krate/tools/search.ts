import * as z from 'zod';
import { ToolError } from '../../common/errors.js';
import { cleanRoute } from '../project/routes.js';
import type { Sources } from '../project/sources.js';
import { findReferences } from '../search/references.js';
import { searchText } from '../search/text.js';
import { readAction } from './declare.js';
import { globMatcher } from './files.js';
import { existingFile } from './targets.js';

const scopeArguments = {
  glob: z.string().max(500).optional().describe('Only these files'),
  context: z.number().int().optional().describe('Lines around each hit'),
  limit: z.number().int().optional().describe('Most hits. Default 100'),
  cursor: z.string().optional().describe('"nextCursor" of the last reply'),
};

/** A glob that names a folder means the files in it. */
function pathsIn(sources: Sources, glob: string | undefined): string[] {
  if (!glob) return sources.ownPaths();
  const matchers = [glob, ...(glob.startsWith('!') ? [] : [`${glob.replace(/\/$/, '')}/**`])].map((one) =>
    globMatcher(one),
  );
  return sources.ownPaths().filter((path) => matchers.some((matches) => matches(path)));
}

export const searchProjectTool = readAction({
  name: 'search_project',
  description: "Find text in the project's code, content and styles. Each hit has its path and line.",
  input: {
    query: z.string().max(2000).describe('Text to find'),
    regex: z.boolean().optional().describe('query is a regular expression'),
    caseSensitive: z.boolean().optional().describe('Default false'),
    ...scopeArguments,
  },
  async run(args, project) {
    const sources = await project.sources();
    return searchText(sources, pathsIn(sources, args.glob), args);
  },
});

export const findReferencesTool = readAction({
  name: 'find_references',
  description:
    'See what uses something before you change it: a name in code, or the imports of a file or folder and the links to a route.',
  input: {
    symbol: z.string().trim().min(1).max(500).describe('A name such as Card, a path or a /route'),
    ...scopeArguments,
  },
  async run({ symbol: given, glob, ...paging }, project) {
    const sources = await project.sources();
    const isName = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(given);
    if (!isName && !/[./\\]/.test(given))
      throw new ToolError(
        'VALIDATION',
        `"${given}" is no name, path or route. For any other text, use search_project.`,
      );
    const symbol = isName
      ? given
      : given.startsWith('/')
        ? cleanRoute(given).normalize()
        : await existingFile(project, given, 'read');
    return findReferences(sources, pathsIn(sources, glob), symbol, paging);
  },
});
