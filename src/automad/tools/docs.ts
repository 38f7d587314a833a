import type { ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';

export const docsTool: ActionGroup<AutomadSite> = { name: 'automad_docs', description: '', actions: [] };
