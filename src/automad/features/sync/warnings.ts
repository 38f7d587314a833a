import { firstFew } from '../../../common/paging.js';
import { targetsIn } from '../../content/references/references.js';
import { componentsIn, knownVersions, textOf } from '../../model/document.js';
import type { AutomadSite } from '../../steps/site.js';
import { problemWith } from '../pages/templates.js';
import type { Outcome } from '../stages/outcome.js';
import type { StagedSite } from '../stages/staged-site.js';

const WITHOUT_TEMPLATE = 'Without it, visitors get an error 500 until pages.update sets another template.';

/** Sentences on the templates and components that the pages of a stage need, and that the site lacks. */
export async function missingParts({ overlay, base, pages }: StagedSite): Promise<string[]> {
  if (pages.edited.size === 0) return [];
  const [facts, former] = [await overlay.facts(), await base.backend.facts({ recent: true })];
  const switches = facts.theme !== former.theme || facts.publishedTheme !== former.publishedTheme;
  const edited = [...pages.edited].flatMap((owner) => (typeof owner === 'string' ? [] : owner.url));
  const components = knownVersions((await overlay.read('components'))!).flatMap(componentsIn);
  const ids = new Set(components.map(({ id }) => id));
  const needs = new Map<string, Set<string>>();
  for (const page of await overlay.readPages(switches ? undefined : edited)) {
    for (const fields of knownVersions(page)) {
      const look = problemWith(
        { template: textOf(fields['template']), theme: textOf(fields['theme']) },
        facts,
      );
      const problems = [
        look && `${look} ${WITHOUT_TEMPLATE}`,
        ...targetsIn(fields, 'component').map((id) => !ids.has(id) && `This site has no component ${id}.`),
      ];
      for (const problem of problems)
        if (problem) needs.set(problem, (needs.get(problem) ?? new Set<string>()).add(page.url));
    }
  }
  return [...needs].map(([problem, urls]) => `${problem} Needed by ${firstFew([...urls], 5)!.join(', ')}.`);
}

/** New public pages that this site seems to have deleted. One that came round by a third site looks new to a sync. */
export async function returningPages({ backend }: AutomadSite, { pages }: Outcome): Promise<string[]> {
  const added = pages.flatMap(({ before, after }) => (!before && after?.live ? after : []));
  const deleted = new Set((added.length > 0 ? await backend.listTrash() : []).map(({ title }) => title));
  return added.flatMap(({ url, title }) => (deleted.has(title) ? url : []));
}
