import type { ActionGroup } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';

export const mediaTool: ActionGroup<AutomadSite> = { name: 'automad_media', description: '', actions: [] };
