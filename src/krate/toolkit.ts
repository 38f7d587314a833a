import type { Toolkit } from '../actions/declare.js';
import type { OpenSite } from '../actions/service.js';

export const krateToolkit: Toolkit<OpenSite> = {
  instructions: 'Sitewright serves this Krate project.',
  approval: 'apply',
  tools: [],
  resources: [],
  prompts: [],
};
