import type { ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';

export const configTool: ActionGroup<AutomadSite> = { name: 'automad_config', description: '', actions: [] };
