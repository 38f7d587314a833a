import type { Consequence } from '../../changes/rehearsal.js';
import { RECENT } from '../backend/documents.js';
import type { PageUrl } from '../model/document.js';
import { mediaFolder } from '../model/media-files.js';
import { namedPages } from './exposure.js';
import { linksAfterFile } from './link-steps.js';
import { type MediaStep, whyNoCopy, writesBytes } from './media-change.js';
import { usersOfFile } from './referrers.js';
import type { Rehearsed, Scene } from './site-step.js';
import type { AutomadSite } from './site.js';
import { createdUrl, type CreateStep } from './tree-steps.js';

/** What a file that is replaced or deleted cannot get back. */
function lossOf({ backend }: AutomadSite, step: MediaStep): Consequence {
  const { name, before, after, undoName } = step;
  if (!before || (after && !writesBytes(step))) return {};
  if (!before.content) {
    const irreversible = `${whyNoCopy({ name, size: before.size })} Undo cannot bring it back.`;
    return { asks: 'The old file is lost for good.', irreversible };
  }
  if (after || backend.media.keepsName(name)) return {};
  return {
    irreversible: undoName
      ? `A live site cannot store this name again, so undo brings the file back as ${undoName}.`
      : `A live site cannot store the name ${name} again, so this cannot be undone.`,
  };
}

/** References follow before the old file goes, so that no page is without it in between. */
async function withReferences(
  site: AutomadSite,
  step: MediaStep,
  path: string,
  [from, to]: [string, string],
  scene: Scene,
): Promise<Rehearsed<MediaStep>> {
  const { steps, marks, behindDrafts, left } = await linksAfterFile(site, scene, from, to);
  const facts = {
    references_updated_in: steps.map(({ ref }) => ref),
    behindDrafts,
    used_by: left,
    path: scene.undone.length > 0 ? [] : [to],
  };
  const loses = {
    asks:
      left.length > 0
        ? `${namedPages(left)} takes it in by a pattern or a bare name, and loses it.`
        : undefined,
  };
  if (behindDrafts.length === 0 || path !== from)
    return {
      step: { ...step, ...marks },
      first: steps,
      facts,
      consequences: [{ asks: `Its old address, ${from}, stops working.` }, loses],
    };
  return {
    step: undefined,
    first: steps,
    facts: { ...facts, old_file_kept: [from] },
    consequences: [
      { asks: `${from} stays as well, because visitors may still get it on ${namedPages(behindDrafts)}.` },
    ],
  };
}

async function withUsers(
  site: AutomadSite,
  step: MediaStep,
  path: string,
  scene: Scene,
): Promise<Rehearsed<MediaStep>> {
  // An undo takes the pages that its change created away too.
  const leaving = scene.undone.flatMap((other) =>
    other.kind === 'page-create' ? createdUrl(other as CreateStep) : [],
  );
  const users = (await usersOfFile(site, path, scene)).filter((ref) => !leaving.includes(ref as PageUrl));
  const asks = users.length > 0 ? `${path} goes, but is still used by ${namedPages(users)}.` : undefined;
  return { step, consequences: [{ asks }], facts: { used_by: users } };
}

export async function rehearseMedia(
  site: AutomadSite,
  step: MediaStep,
  scene: Scene,
): Promise<Rehearsed<MediaStep>> {
  const { url, name, after, relocates } = step;
  if (after) {
    await scene.show(step);
    return { step, consequences: [lossOf(site, step)] };
  }
  const path = mediaFolder(url && (await site.backend.summary(url, RECENT))) + name;
  const rehearsed = relocates
    ? await withReferences(site, step, path, relocates, scene)
    : step.makesWay
      ? { step }
      : await withUsers(site, step, path, scene);
  if (!rehearsed.step) return rehearsed;
  await scene.show(step);
  return { ...rehearsed, consequences: [...(rehearsed.consequences ?? []), lossOf(site, step)] };
}
