import type { StepRun, StepState } from '../../changes/plan.js';
import { ToolError, UncertainError } from '../../common/errors.js';
import type { MediaFile, MediaPlace } from '../backend/media.js';
import { refAfter, relocated, relocationOf } from '../model/moves.js';
import { type FileState, type MediaStep, placeText, writesBytes } from './media-change.js';
import { rehearseMedia } from './media-rehearsal.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

/** The files of the step's folder, where they have been listed since its last write. */
type Listed = MediaFile[] | void;

function sameBytes(actual: FileState | null, expected: FileState | null): boolean {
  if (!actual || !expected) return actual === expected;
  const comparable = actual.content && expected.content;
  return actual.size === expected.size && (!comparable || actual.content === expected.content);
}

function matches(actual: FileState | null, expected: FileState | null): boolean {
  return sameBytes(actual, expected) && actual?.caption === expected?.caption;
}

function inverse({ url, name, undoName, before, after, relocates, makesWay }: MediaStep): MediaStep {
  return {
    kind: 'media',
    url,
    name: undoName ?? name,
    before: after,
    after: before,
    makesWay,
    relocates: relocates && [relocates[1], relocates[0]],
  };
}

export function mediaStepKind(site: AutomadSite): SiteStepKind<MediaStep> {
  async function listed({ url, name }: MediaPlace, files?: Listed): Promise<MediaFile | null> {
    return (files ?? (await site.backend.media.list(url))).find((file) => file.name === name) ?? null;
  }

  async function actualState(step: MediaStep, files?: Listed): Promise<FileState | null> {
    const file = await listed(step, files);
    if (!file) return null;
    // Where the download fails, the size has to do: a doubt that never ends would block all later changes.
    const compared = step.before?.content ?? step.after?.content;
    const content = compared && (await site.backend.media.contentId(file).catch(() => undefined));
    return { size: file.size, caption: file.caption, content };
  }

  /** Only the reverse of a step can be out of reach; planning refuses the rest. */
  function obstacleTo(step: MediaStep): ToolError | undefined {
    if (!writesBytes(step)) return undefined;
    if (!step.after?.content)
      return new ToolError('UNSUPPORTED', `The journal has no copy of ${placeText(step)}. Upload it again.`);
    if (site.backend.media.keepsName(step.name)) return undefined;
    return new ToolError('UNSUPPORTED', `A live site cannot store the name ${step.name} again.`);
  }

  async function write(step: MediaStep, run: StepRun<MediaStep>): Promise<Listed> {
    const media = site.backend.media;
    const { before, after } = step;
    if (!after) return media.delete(step);
    if (writesBytes(step) && after.content) {
      const bytes = run.blobs.open(after.content);
      await media.write(step, bytes, (sent) => run.progress(sent, bytes.length, `Uploading ${step.name}`));
    }
    // A caption can outlive its file, and would otherwise pass to a new one of that name.
    const files = before ? undefined : await readBack(media.list(step.url));
    const caption = (before ?? (await listed(step, files)))?.caption;
    return caption === undefined || caption === after.caption ? files : media.setCaption(step, after.caption);
  }

  /** Leaves no damaged or half-made file behind. */
  async function takeBack(step: MediaStep, run: StepRun<MediaStep>, cause: unknown): Promise<never> {
    if (cause instanceof UncertainError) throw cause;
    const actual = await readBack(actualState(step));
    const back = { ...step, before: actual, after: step.before };
    if (!matches(actual, step.before) && !obstacleTo(back)) await write(back, run);
    throw cause;
  }

  return {
    async apply(step, run) {
      const obstacle = obstacleTo(step);
      if (obstacle) throw obstacle;
      const current = await listed(step);
      if (!run.resuming && !matches(current, step.before))
        throw new ToolError('CONFLICT', `${placeText(step)} changed since it was read. Repeat the call.`);
      const files = await write(step, run).catch((error: unknown) => takeBack(step, run, error));
      const actual = await readBack(actualState(step, files));
      if (matches(actual, step.after)) return step;
      const repair = writesBytes(step)
        ? " Check that PHP's upload_max_filesize is at least 1M, then try again."
        : '';
      const message = `The site reported success, but ${placeText(step)} is not as it should be, so it was left as it was.`;
      return takeBack(step, run, new ToolError('NETWORK', message + repair));
    },

    async inspect(step): Promise<StepState> {
      const obstacle = obstacleTo(step);
      if (obstacle) throw obstacle;
      const actual = await actualState(step).catch((error: unknown) => {
        if (error instanceof ToolError && error.code === 'NOT_FOUND') return undefined;
        throw error;
      });
      if (actual === undefined) return 'changed';
      // Two files of one size look alike where they cannot be downloaded; writing once more does no harm.
      if (matches(actual, step.before)) return 'before';
      if (matches(actual, step.after)) return 'after';
      return writesBytes(step) && sameBytes(actual, step.after) ? 'partial' : 'changed';
    },

    invert: inverse,
    rehearse: (step, scene) => rehearseMedia(site, step, scene),
    afterMove(step, { move }) {
      const follow = (path: string): string => relocated(path, relocationOf(move));
      const { url, relocates } = step;
      return {
        ...step,
        url: url && refAfter(url, move),
        relocates: relocates && [follow(relocates[0]), follow(relocates[1])],
      };
    },
    async keepContent(step, blobs) {
      const file = await listed(step);
      const bytes = file && (await site.backend.media.read(file));
      if (bytes) blobs.add(bytes);
    },
    subject: placeText,

    diff(step) {
      const { before, after } = step;
      const place = placeText(step);
      if (!after) return [{ event: `delete ${place}, ${before?.size}` }];
      const event = before
        ? `replace ${place}, ${before.size}, with ${after.size}`
        : `add ${place}, ${after.size}`;
      const [old, next] = [before?.caption, after.caption].map((text) => (text ? `${text}\n` : ''));
      return [
        ...(writesBytes(step) ? [{ event }] : []),
        { path: `caption of ${place}`, before: old, after: next },
      ];
    },
  };
}
