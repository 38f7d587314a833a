import type { StepKind } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import type { AutomadSite } from './site.js';
import { ApiStore } from '../backend/api/api-backend.js';
import type { PageUrl } from '../model/document.js';
import { listOf } from '../templates/analysis/manifest-checks.js';
import { pagesBrokenByTheme } from './theme-switch.js';

/**
 * Changes nothing. As the last step of a switch it asks a live site for some pages, and its failure takes the
 * switch back. As the first step of the undo it looks for pages that have come to need the new theme.
 */
export interface SwitchCheckStep {
  kind: 'theme-check';
  from: string;
  to: string;
  /** Pages that the change's other steps look after, or that were broken before it. */
  settled: PageUrl[];
  visit: PageUrl[];
}

/** Automad's message, if a live site answers a visitor of this page with an error. */
export async function failureOf(site: AutomadSite, url: PageUrl): Promise<string | undefined> {
  if (!(site.store instanceof ApiStore)) return undefined;
  const { status, text } = await site.store.session.get(encodeURI(url), true);
  return status === 500 ? (/<title>([^<]{1,200})/.exec(text)?.[1] ?? 'no message') : undefined;
}

export function switchCheckStepKind(site: AutomadSite): StepKind<SwitchCheckStep> {
  return {
    async apply(step) {
      for (const url of step.visit) {
        const failure = await failureOf(site, url);
        if (!failure) continue;
        throw new ToolError(
          'VALIDATION',
          `With ${step.to}, ${url} answered 500 (${failure}), so the switch was taken back. Repair the theme first.`,
        );
      }
      return step;
    },
    async inspect({ to, settled }) {
      const urls = (await pagesBrokenByTheme(site, to)).map(({ url }) => url);
      const broken = urls.filter((url) => !settled.includes(url));
      if (broken.length === 0) return 'before';
      throw new ToolError(
        'CONFLICT',
        `${to} lacks the template of ${listOf(broken)}. Use activate with a template for these pages.`,
      );
    },
    invert: (step) => ({ ...step, from: step.to, to: step.from, visit: [] }),
    subject: () => 'shared',
    diff: () => '',
  };
}
