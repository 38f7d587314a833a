import type { Step } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import type { Backend, CacheDoubt } from '../backend/backend.js';
import { isOpen, isPage } from '../model/document.js';
import { changesPublished, type DocumentChange } from './document-change.js';
import type { AutomadSite } from './site.js';
import type { TrashStep } from './trash-change.js';
import type { CreateStep, MoveStep } from './tree-steps.js';

/** From the least to the most that a stale cache can matter. The edit locks lie in the cache too. */
const EFFECTS = ['none', 'draft', 'shows', 'hides'] as const;
type Effect = (typeof EFFECTS)[number];

async function effectOf(step: Step, backend: Backend): Promise<Effect> {
  switch (step.kind) {
    case 'document': {
      const change = step as DocumentChange;
      if (isPage(change.ref) && isOpen(change.before) && !isOpen(change.after)) return 'hides';
      return changesPublished(change) ? 'shows' : 'draft';
    }
    case 'page-create':
      return isOpen((step as CreateStep).versions) ? 'shows' : 'none';
    case 'page-move': {
      const { url, to } = step as MoveStep;
      return (await backend.summary(url))?.live && !(await backend.summary(to.parent))?.live
        ? 'hides'
        : 'shows';
    }
    case 'page-trash':
      return (step as TrashStep).live === false ? 'none' : 'hides';
    case 'page-purge':
    case 'record':
    case 'theme-check':
      return 'none';
    default:
      return 'shows';
  }
}

/** `outcome` is what visitors may meet meanwhile. */
export function doubtText({ cause, likely, seconds }: CacheDoubt, outcome: string): string {
  const lead = likely ? 'Visitors' : 'If Automad serves it from elsewhere, visitors';
  return `${cause} ${lead} may ${outcome} for up to ${seconds} s. Clearing the cache in the dashboard ends that.`;
}

/** What a change's preview and reply say where it may not reach visitors at once. */
export class CacheNote {
  private effect: Effect = 'none';
  private doubt?: CacheDoubt;
  private isAsked = false;

  constructor(private readonly site: AutomadSite) {}

  async add(step: Step): Promise<void> {
    const backend = this.site.served;
    if (!backend) return;
    if (!this.isAsked) {
      this.isAsked = true;
      // A broken config file stops Automad too, and must not stop an edit to a theme.
      this.doubt = await backend.cacheDoubt().catch((error: unknown) => {
        if (error instanceof ToolError) return undefined;
        throw error;
      });
    }
    if (!this.doubt) return;
    const effect = await effectOf(step, backend);
    if (EFFECTS.indexOf(effect) > EFFECTS.indexOf(this.effect)) this.effect = effect;
  }

  /** With no sign that the folder is served at all, only a page that is taken from visitors is worth a word. */
  text(): string | undefined {
    const { doubt, effect } = this;
    if (!doubt || effect === 'none') return undefined;
    if (effect === 'hides') return doubtText(doubt, 'still get the pages that this hides');
    if (!doubt.likely) return undefined;
    const tab = 'A dashboard tab that is open on what changes can still save over it.';
    return effect === 'draft' ? `${doubt.cause} ${tab}` : `${doubtText(doubt, 'get the old state')} ${tab}`;
  }
}
