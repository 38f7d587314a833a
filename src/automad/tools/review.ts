import * as z from 'zod';
import { type Action, ViewResult } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { readAction } from './declare.js';
import { stage } from './stage.js';

export const reviewTool: Action<AutomadSite> = readAction({
  name: 'automad_review',
  title: 'Review a stage',
  description:
    'Writes one HTML file that shows the owner a stage: before and after pictures, changed words, new problems.',
  view: 'review',
  input: {
    stage: stage.optional(),
    part: z
      .int()
      .min(1)
      .optional()
      .describe('For the view: a part of the last file')
      .meta({ unlisted: true }),
  },
  async run({ stage: name, part }, site, call) {
    if (name === undefined || part === undefined)
      return (await import('../features/review/review.js')).reviewStage(name, site, call);
    const { reviewPart } = await import('../features/review/review-file.js');
    return new ViewResult({ stage: name, part }, reviewPart(site.settings.stateFolder, name, part));
  },
});
