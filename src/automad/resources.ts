import type { Resource } from '../actions/declare.js';
import type { AutomadSite } from './site.js';

export const automadResources: Resource<AutomadSite>[] = [];
