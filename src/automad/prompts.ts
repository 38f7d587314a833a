import type { Prompt } from '../actions/declare.js';
import type { AutomadSite } from './site.js';

export const automadPrompts: Prompt<AutomadSite>[] = [];
