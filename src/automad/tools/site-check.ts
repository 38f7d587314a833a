import type { Action } from '../../actions/declare.js';
import type { AutomadSite } from '../site.js';

export const checkActions: Action<AutomadSite>[] = [];
