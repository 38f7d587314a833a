import type { BatchPlan } from '../../../changes/plan.js';
import { describeError, ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { firstFew } from '../../../common/paging.js';
import { type PurgeStep, purgeStepFor } from '../../steps/purge-step.js';
import type { AutomadSite } from '../../steps/site.js';

export interface PurgeReply {
  ok: boolean;
  /** How many entries of the trash went. */
  deleted: number;
  /** Those that did not, each with the reason. */
  failed?: string[];
}

export async function planPurge(
  { url, all = false }: { url?: string; all?: boolean },
  site: AutomadSite,
): Promise<BatchPlan<PurgeStep, PurgeReply>> {
  if (all === Boolean(url))
    throw new ToolError('VALIDATION', 'Send either url, a path from trash_list, or all: true.');
  const trash = await site.backend.listTrash();
  const chosen = trash.filter(({ path }) => all || path === url).sort((a, b) => a.path.localeCompare(b.path));
  if (url && chosen.length === 0) {
    const hint =
      didYouMean(
        url,
        trash.map(({ path }) => path),
      ) || ' Use a path from trash_list.';
    throw new ToolError('NOT_FOUND', `${url} is not in the trash.${hint}`);
  }
  return {
    summary: url ? `Delete ${url} for good` : `Delete all ${chosen.length} in the trash for good`,
    target: url || '/.trash',
    steps: chosen.map(purgeStepFor),
    replyPerStep(results): PurgeReply {
      const failed = chosen.flatMap(({ path }, index) => {
        const result = results[index];
        if (!result) return `${path}: cancelled`;
        return result instanceof Error ? `${path}: ${describeError(result).message}` : [];
      });
      return { ok: failed.length === 0, deleted: chosen.length - failed.length, failed: firstFew(failed) };
    },
  };
}
