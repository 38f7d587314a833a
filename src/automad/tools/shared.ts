import type { ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';

export const sharedTool: ActionGroup<AutomadSite> = { name: 'automad_shared', description: '', actions: [] };
