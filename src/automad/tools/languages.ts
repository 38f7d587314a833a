import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { planAddLanguage } from '../features/languages/add-language.js';
import { listTranslations } from '../features/languages/list-passages.js';
import { planTranslate } from '../features/languages/translate.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { publish, url } from './page-arguments.js';
import { paging } from './paging-arguments.js';

const language = z.string().describe('Code of the new language, such as de');

/** The list that site.translations gives is taken too. */
const passages = z.preprocess(
  (given) => (Array.isArray(given) ? Object.fromEntries(given.map((one) => [one?.id, one?.text])) : given),
  z.record(z.string(), z.string()),
);

export const languageActions: Action<AutomadSite>[] = [
  writeAction({
    name: 'add_language',
    effect: 'additive',
    description: 'Copies the site as drafts for another language. Old URLs keep working.',
    input: { language, from: z.string().optional().describe("Source language; default: the site's") },
    plan: planAddLanguage,
  }),
  readAction({
    name: 'translations',
    description: 'Gives the passages to translate: missing or outdated.',
    input: {
      language,
      url: url.optional(),
      joined: z.boolean().optional().describe('true is shorter: a page per id, to translate line by line'),
      ...paging,
    },
    run: listTranslations,
  }),
  writeAction({
    name: 'translate',
    effect: 'edit',
    description: 'Saves translated passages. publish: true publishes the finished pages.',
    input: { language, passages: passages.optional().describe('Id to text, with the same <marks>'), publish },
    plan: planTranslate,
  }),
];
