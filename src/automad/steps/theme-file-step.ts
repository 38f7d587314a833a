import { type FileStep, fileStepKind } from '../../changes/file-steps.js';
import { refreshSite, refuseTemplateInUse } from './served-site.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';

export interface ThemeFileStep extends FileStep {
  /** In a move, the half that runs first leaves the clearing of the cache to the other. */
  half?: 'first' | 'second';
  /** Why the change does not show at once. */
  note?: string;
}

const OTHER_HALF = { first: 'second', second: 'first' } as const;

/** A file step that shows on the site at once, and whose undo never takes a page's template away. */
export function themeFileStepKind(site: AutomadSite): SiteStepKind<ThemeFileStep> {
  const file = fileStepKind(() => site.themes);
  return {
    ...file,
    async apply(step, run) {
      await file.apply(step, run);
      const note = step.half === 'first' ? undefined : await refreshSite(site);
      return note ? { ...step, note } : step;
    },
    async inspect(step) {
      const state = await file.inspect(step);
      if (state === 'before' && !step.after) await refuseTemplateInUse(site, step.path);
      return state;
    },
    async rehearse(step, scene) {
      await scene.show(step);
      return { step, consequences: [{ asks: 'A theme is code that the site runs.' }] };
    },
    invert: (step) => ({ ...file.invert(step), half: step.half && OTHER_HALF[step.half], note: undefined }),
  };
}
