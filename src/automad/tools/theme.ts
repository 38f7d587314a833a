import * as z from 'zod';
import { type ActionGroup, textOrEmpty } from '../../actions/declare.js';
import { planActivate } from '../features/themes/activate.js';
import { planBuild } from '../features/themes/build.js';
import {
  diffFile,
  planDeleteFile,
  planEdit,
  planMoveFile,
  planWrite,
} from '../features/themes/change-files.js';
import { planInstall } from '../features/themes/install.js';
import { listThemes } from '../features/themes/list-themes.js';
import { listFiles, readFile } from '../features/themes/read-files.js';
import { planScaffold } from '../features/themes/scaffold.js';
import { planUninstall } from '../features/themes/uninstall.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { paging } from './paging-arguments.js';
import { themeAnalysisActions } from './theme-analysis.js';
import { name, path, theme } from './theme-arguments.js';

const LONGEST_CONTENT = 4 * 1024 * 1024;

const { offset } = paging;
const content = textOrEmpty().max(LONGEST_CONTENT).describe('The whole file');
const source = z
  .string()
  .describe('write: a local image or font, instead of content. install: Git URL[#branch] or local folder');
const forManifest = z.string().optional().describe('For theme.json');

export const themeTool: ActionGroup<AutomadSite> = {
  name: 'automad_theme',
  title: 'Change themes',
  description:
    "Changes the design: themes and their files. Automad's template syntax is its own, so look it up with docs.search first, and run theme.validate afterwards.",
  openWorld: true,
  actions: [
    readAction({
      name: 'list',
      description: 'Lists the installed themes and their templates.',
      input: { offset },
      run: (args, site) => listThemes(site.themes, args.offset),
    }),
    readAction({
      name: 'files',
      description: 'Lists the files of a theme.',
      input: { theme, path: path.optional(), offset },
      run: (args, site) => listFiles(site.themes, args.theme, args.path, args.offset),
    }),
    readAction({
      name: 'read',
      description: 'Reads a template, stylesheet or script before you edit it.',
      input: { theme, path, offset },
      run: (args, site) => readFile(site.themes, args.theme, args.path, args.offset),
    }),
    readAction({
      name: 'diff',
      description: 'Shows what writing this content would change.',
      input: { theme, path, content },
      run: (args, site) => diffFile(site.themes, args, args.content),
    }),
    writeAction({
      name: 'write',
      effect: 'destructive',
      description: 'Creates or replaces a whole file, if it parses.',
      input: { theme, path, content: content.optional(), source: source.optional() },
      plan: (args, site, planning) => planWrite(site, args, planning),
    }),
    writeAction({
      name: 'edit',
      effect: 'destructive',
      description: 'Use it for small changes to a file.',
      input: {
        theme,
        path,
        find: z.string().describe('Exact text'),
        replace: textOrEmpty().describe('New text'),
        replace_all: z.boolean().optional().describe('Every match'),
      },
      plan: ({ find, replace, replace_all: all, ...file }, site, planning) =>
        planEdit(site, file, { find, replace, all }, planning),
    }),
    writeAction({
      name: 'delete_file',
      effect: 'destructive',
      description: 'Deletes a file.',
      input: { theme, path },
      plan: (args, site, planning) => planDeleteFile(site, args, planning),
    }),
    writeAction({
      name: 'move_file',
      effect: 'destructive',
      description: 'Renames or moves a file.',
      input: { theme, path, to: z.string().describe('New path') },
      plan: (args, site, planning) => planMoveFile(site, args, args.to, planning),
    }),
    ...themeAnalysisActions,
    writeAction({
      name: 'scaffold',
      effect: 'destructive',
      description: 'Starts a new theme as a copy of the starter.',
      input: {
        name,
        theme: theme.optional(),
        blank: z.boolean().optional().describe('No design'),
        description: forManifest,
        author: forManifest,
        license: forManifest,
        version: forManifest,
      },
      plan: (args, site, planning) => planScaffold(site, args, planning),
    }),
    writeAction({
      name: 'install',
      effect: 'destructive',
      description: 'Adds an existing theme, without switching to it.',
      input: { source, theme: theme.optional() },
      plan: (args, site, planning) => planInstall(site.themes, args, planning),
    }),
    writeAction({
      name: 'build',
      effect: 'destructive',
      description: 'Runs Composer and npm, for a theme that needs them.',
      input: { theme, install: z.boolean().optional().describe('Dependencies first. Default true') },
      plan: (args, site) => planBuild(site, args.theme, args.install),
    }),
    writeAction({
      name: 'activate',
      effect: 'destructive',
      description: 'Switches the site to a theme.',
      input: {
        theme,
        template: z.string().optional().describe('For pages whose template it lacks'),
        unpin: z.boolean().optional().describe('Switch pinned pages too'),
      },
      plan: (args, site, planning) => planActivate(site, args, planning),
    }),
    writeAction({
      name: 'uninstall',
      effect: 'destructive',
      description: 'Removes a theme that no page uses.',
      input: { theme },
      plan: (args, site) => planUninstall(site, args.theme),
    }),
  ],
};
