import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { type MediaStep, placeText, whyNoCopy } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import { type FileArguments, planRelocation } from './change-file.js';
import { safeName } from './file-names.js';
import { findFile, keptState, openFolder, type PhotoFacts, photoFacts } from './media-folder.js';

export interface OptimizePreview extends PhotoFacts {
  path: string;
}

export interface OptimizeReply extends OptimizePreview {
  ok: true;
}

/** Does to a stored photo what an upload would have done. The original stays in the journal, for undo. */
export async function planOptimize(
  args: FileArguments & { keep_size?: boolean },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<MediaStep, OptimizeReply, OptimizePreview>> {
  const folder = await openFolder(site, args.url);
  const file = findFile(folder, args.filename);
  const before = await keptState(site, file, planning.blobs);
  if (!before.content)
    throw new ToolError('UNSUPPORTED', `${whyNoCopy(file)} Upload it anew with overwrite.`);
  const original = planning.blobs.open(before.content);
  const { preparePhoto } = await import('../../../photos/prepare.js');
  const prepared = await preparePhoto(file.name, original, { keepSize: args.keep_size });
  const facts = photoFacts(prepared);
  const place = { url: folder.url, name: file.name };
  const plan = {
    summary: `Optimize ${placeText(place)}`,
    target: file.path,
    preview: { path: file.path, ...facts },
    reply: (): OptimizeReply => ({ ok: true, path: file.path, ...facts }),
  };
  if (prepared.bytes === original) return { ...plan, steps: [] };
  const after = { ...before, size: facts.size, content: planning.blobs.add(prepared.bytes) };
  if (site.backend.media.keepsName(file.name))
    return { ...plan, steps: [{ kind: 'media', ...place, before, after }] };

  const name = safeName(file.name);
  const renamed = await planRelocation(
    site,
    { from: folder, file, to: folder, name, becomes: after },
    planning,
  );
  return {
    ...plan,
    summary: `${plan.summary}, and rename it to ${name}`,
    preview: { ...plan.preview, ...renamed.preview },
    steps: renamed.steps,
    reply: async (done, call) => ({ ...(await renamed.reply(done, call)), ...facts }),
  };
}
