import type { Workspace } from '../../../workspace/workspace.js';
import { readManifest } from '../syntax/manifest.js';
import { Sources } from './sources.js';

/** The dashboard's order: `fieldOrder` first, then the other names sorted. */
export function inDashboardOrder(names: Iterable<string>, fieldOrder: string[]): string[] {
  const used = new Set(names);
  return [...new Set([...fieldOrder.filter((name) => used.has(name)), ...[...used].sort()])];
}

/** The theme's own fields that the dashboard shows for a page with this template, named without ".php". */
export function templateFields(themes: Workspace, themeKey: string, template: string): string[] {
  const sources = new Sources(themes);
  const file = sources.file(`${themeKey}/${template}.php`);
  if (!file) return [];
  const { masks, fieldOrder } = readManifest(sources.file(`${themeKey}/theme.json`)?.text ?? '{}').value;
  const hidden = new Set(masks.page);
  const names = [...sources.reachedFrom([file], 'dashboard')].flatMap((reached) => reached.scanFields());
  return inDashboardOrder(names, fieldOrder).filter((name) => !hidden.has(name));
}
