import type { Call } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { failureOf } from '../backend/render-failure.js';
import type { PageUrl } from '../model/document.js';
import { refAfter } from '../model/moves.js';
import { listOf } from '../templates/analysis/manifest-checks.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { pagesBrokenByTheme } from './theme-switch.js';

/**
 * Changes nothing. As the last step of a switch it asks the site for some pages, and its failure takes the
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

/** Automad's message, if the site answers a visitor of this page with an error. */
export async function errorAt(
  { backend }: AutomadSite,
  url: PageUrl,
  call: Call,
): Promise<string | undefined> {
  const view = await backend.rendering.open('published', call);
  const reply = await view.page(url).finally(() => view.close());
  // Higher codes come from what stands in front of Automad, or from its maintenance mode.
  return reply.status <= 500 ? failureOf(reply)?.message : undefined;
}

export function switchCheckStepKind(site: AutomadSite): SiteStepKind<SwitchCheckStep> {
  return {
    async apply(step, run) {
      for (const url of step.visit) {
        const failure = await errorAt(site, url, run);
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
    rehearse: async (step) => ({ step }),
    afterMove: (step, { move }) => ({
      ...step,
      settled: step.settled.map((url) => refAfter(url, move)),
      visit: step.visit.map((url) => refAfter(url, move)),
    }),
    diff: () => [],
  };
}
