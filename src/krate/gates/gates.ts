import type { Blobs } from '../../changes/blobs.js';
import type { FileStep } from '../../changes/file-steps.js';
import type { AtomicPlan } from '../../changes/plan.js';
import { firstFew } from '../../common/paging.js';
import type { Sources } from '../project/sources.js';
import { changeOf } from './change.js';
import { configFaults } from './config.js';
import { diffOf } from './diff.js';
import { FileGates, type Strictness } from './files.js';
import { brokenImports } from './imports.js';
import { brokenLinks } from './links.js';
import { changedPlaces } from './routes.js';
import { newlyLostTags } from './tags.js';

/** What every change of files adds to its dry run and its reply. */
export interface Consequences {
  warnings?: string[];
  brokenLinksIn?: string[];
}

/** The plan, with what follows from it in its dry run and its reply. Throws when a gate refuses a file. */
export async function throughGates(
  plan: AtomicPlan,
  before: Sources,
  blobs: Blobs,
  strictness: Strictness,
): Promise<AtomicPlan> {
  const change = await changeOf(before, plan.steps as FileStep[], blobs);
  const warnings = [...((plan.preview as Consequences | undefined)?.warnings ?? [])];
  warnings.push(...(await new FileGates(change, strictness, plan.target).warnings()));
  const { problem } = change.after.config;
  const hasConfig = !problem && !before.config.problem;
  if (problem && !before.config.problem) warnings.push(`Krate cannot build after this. ${problem.message}`);
  const links = hasConfig ? await brokenLinks(change) : undefined;
  const consequences: Consequences = {
    brokenLinksIn: firstFew(links?.files ?? []),
    warnings: firstFew([
      ...new Set([
        ...(hasConfig ? changedPlaces(change) : []),
        ...(problem ? [] : configFaults(change)),
        ...warnings,
        ...brokenImports(change),
        ...newlyLostTags(change),
        ...(links?.warnings ?? []),
      ]),
    ]),
  };
  return {
    ...plan,
    diff: await diffOf(plan, change, blobs),
    preview: { ...plan.preview, ...consequences },
    reply: async (done, call) => ({ ...(await plan.reply(done, call)), ...consequences }),
  };
}
