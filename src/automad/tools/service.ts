import { type Service, SiteService } from '../../actions/service.js';
import type { AutomadSettings } from '../model/settings.js';
import { AutomadSite } from '../steps/site.js';
import { automadToolkit } from './toolkit.js';

export function openAutomad(settings: AutomadSettings): Service {
  return new SiteService(automadToolkit, new AutomadSite(settings));
}
