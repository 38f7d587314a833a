import * as z from 'zod';
import type { Action } from '../../actions/declare.js';
import { planAddLanguage } from '../features/languages/add-language.js';
import { listTranslations } from '../features/languages/list-passages.js';
import { planTranslate } from '../features/languages/translate.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction, writeAction } from './declare.js';
import { publish, url } from './page-arguments.js';
import { paging } from './paging-arguments.js';

const language = z.string().describe('Language code, such as de');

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
    description: 'Gives the missing or outdated passages, a line each, for automad_site translate.',
    input: {
      language,
      url: url.optional(),
      joined: z.boolean().default(true).describe('Rarely needed: false gives each line an id'),
      ...paging,
    },
    run: listTranslations,
  }),
  writeAction({
    name: 'translate',
    effect: 'edit',
    description: 'Saves translated passages. Send all at once.',
    input: {
      language,
      passages: passages.optional().describe('Id to text, with the same lines and <marks>'),
      publish: publish.describe('true publishes the finished pages'),
    },
    plan: planTranslate,
  }),
];
