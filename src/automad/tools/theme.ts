import type { ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';
import { themeAnalysisActions } from './theme-analysis.js';

export const themeTool: ActionGroup<AutomadSite> = {
  name: 'automad_theme',
  description: 'Themes and their files.',
  openWorld: true,
  actions: [...themeAnalysisActions],
};
