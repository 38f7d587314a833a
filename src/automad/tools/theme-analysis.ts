import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { themeReport, themeSchema } from '../templates/analysis/index.js';
import { Theme } from '../templates/analysis/theme.js';
import { generate, KINDS } from '../templates/generate/generate.js';
import { readAction } from './declare.js';
import { name, path, theme } from './theme-arguments.js';

const input = { theme, path: path.optional() };

export const themeAnalysisActions: Action<AutomadSite>[] = [
  readAction({
    name: 'analyze',
    description: 'Maps the templates, snippets and fields of a theme that is new to you.',
    input,
    run: (args, site) => themeReport('analyze', site.themes, args.theme, args.path),
  }),
  readAction({
    name: 'validate',
    description: 'Finds template mistakes, with line and fix. Run it after each template change.',
    input,
    run: (args, site) => themeReport('validate', site.themes, args.theme, args.path),
  }),
  readAction({
    name: 'schema',
    description: 'Tells the fields that editors get, and the colours and fonts to override.',
    input,
    run: (args, site) => themeSchema(site.themes, args.theme, args.path),
  }),
  readAction({
    name: 'generate',
    description:
      'Drafts the code of a part, to save with automad_theme write. For i18n, name is the language.',
    input: {
      kind: z.enum(KINDS).describe('Part to generate'),
      name: name.optional(),
      path: path.optional(),
      theme: theme.optional(),
    },
    run: ({ kind, ...args }, site) =>
      generate(kind, {
        ...args,
        theme: kind === 'i18n' && args.theme ? new Theme(site.themes, args.theme) : undefined,
      }),
  }),
];
