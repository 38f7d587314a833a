import { declarersFor } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';

export const { readAction, writeAction } = declarersFor<AutomadSite>();
