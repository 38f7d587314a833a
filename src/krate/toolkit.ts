import type { Toolkit } from '../actions/declare.js';
import { auditTools } from './audit/tools.js';
import type { KrateProject } from './project.js';

export const krateToolkit: Toolkit<KrateProject> = {
  instructions: 'Sitewright serves this Krate project.',
  approval: 'apply',
  tools: [...auditTools],
  resources: [],
  prompts: [],
};
