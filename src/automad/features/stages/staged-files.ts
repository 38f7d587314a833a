import type { BlobId, Blobs } from '../../../changes/blobs.js';
import { isBinary } from '../../../workspace/text-file.js';
import type { SettingValue } from '../../backend/config.js';
import type { FileOwner } from '../../backend/overlay/media.js';
import type { Overlay } from '../../backend/overlay/overlay.js';
import type { ConfigStep } from '../../steps/config-step.js';
import { type FileState, type MediaStep, placeText, writesBytes } from '../../steps/media-change.js';
import type { AutomadSite } from '../../steps/site.js';
import type { ThemeFileStep } from '../../steps/theme-file-step.js';
import type { Finding, Judge } from './conflicts.js';
import { type Decide, mergeValues, type Sides } from './three-way.js';
import { mergeWhole, Tracked } from './tracked.js';

type Bytes = Omit<FileState, 'caption'> | null;

interface TrackedFile {
  bytes?: Tracked<Bytes>;
  /** Null where there is no file. */
  caption?: Tracked<string | null>;
}

function bytesOf(state: FileState | null): Bytes {
  return state && { size: state.size, content: state.content };
}

function mergeBytes(sides: Sides<Bytes>, decide: Decide): Bytes {
  const told = (bytes: unknown): string => (bytes ? `a file of ${(bytes as FileState).size}` : 'no file');
  return mergeWhole(sides, ({ path, mine, theirs }) =>
    decide({ path, mine: told(mine), theirs: told(theirs) }),
  );
}

/** Merges a stage's media, theme files and settings with what has happened on the site since. */
export class StagedFiles {
  private readonly media = new Map<FileOwner, Map<string, TrackedFile>>();
  private readonly themeFiles = new Map<string, Tracked<BlobId | null>>();
  private readonly settings = new Map<string, Tracked<SettingValue | undefined>>();

  /** Without `comparesBytes`, a file of the site is taken to be the same while its size is. */
  constructor(
    private readonly site: AutomadSite,
    private readonly overlay: Overlay,
    private readonly judge: Judge,
    private readonly blobs: Blobs,
    private readonly comparesBytes: boolean,
  ) {}

  /** Call this once the step is shown. Where the site's side stands, it takes the stage's off the overlay. */
  async takeMedia(step: MediaStep): Promise<void> {
    const { url, name, before, after } = step;
    const owner = url && this.overlay.tree.at(url);
    if (url && !owner?.siteUrl) return;
    const files = this.media.get(owner) ?? new Map<string, TrackedFile>();
    const file = files.get(name) ?? {};
    this.media.set(owner, files.set(name, file));
    const onSite = (await this.overlay.media.onSite(owner)).find((other) => other.name === name);
    const subject = `${owner?.origin} ${name}`;
    if (!after || writesBytes(step)) {
      if (!file.bytes) {
        const content =
          onSite && this.comparesBytes && (before ?? after)?.content
            ? await this.site.backend.media.contentId(onSite)
            : undefined;
        const theirs = onSite && { size: onSite.size, content: content ?? before?.content };
        file.bytes = new Tracked(subject, bytesOf(before), theirs ?? null, mergeBytes);
      }
      file.bytes.take(bytesOf(before), bytesOf(after));
      if (file.bytes.result(this.judge) !== file.bytes.sides.mine)
        this.overlay.media.put(step, { bytes: undefined });
    }
    if (!after) return void (file.caption = undefined);
    if (file.caption ?? (before?.caption ?? '') !== after.caption) {
      const theirs = onSite?.caption ?? (file.bytes ? (before?.caption ?? '') : null);
      file.caption ??= new Tracked<string | null>(
        `${subject} caption`,
        before?.caption ?? '',
        theirs,
        mergeWhole,
      );
      file.caption.take(before?.caption ?? '', after.caption);
    }
    const caption = file.caption
      ? file.caption.result(this.judge)
      : before && file.bytes?.sides.base
        ? undefined
        : after.caption;
    this.overlay.media.put(step, { caption: caption ?? undefined });
  }

  /** The step with the content that the stage and the site give together, on top of the site's. */
  takeThemeFile(step: ThemeFileStep): ThemeFileStep {
    const { path, before, after } = step;
    if (this.overlay.themes.addedAround(path)) return step;
    const onSite = this.themeFiles.has(path) ? undefined : this.site.themes.readIfThere(path);
    const tracked =
      this.themeFiles.get(path) ??
      new Tracked(path, before, onSite ? this.blobs.add(onSite) : null, (sides, decide) =>
        this.mergeText(sides, decide),
      );
    this.themeFiles.set(path, tracked);
    tracked.take(before, after);
    return { ...step, before: tracked.sides.theirs, after: tracked.result(this.judge) };
  }

  async takeSettings(step: ConfigStep): Promise<ConfigStep> {
    if (this.site.writing) await this.overlay.refresh();
    const { settings } = await this.overlay.config.read();
    const after = { ...step.after };
    for (const name of Object.keys(after)) {
      const tracked =
        this.settings.get(name) ?? new Tracked(name, step.before[name], settings[name], mergeWhole);
      this.settings.set(name, tracked);
      tracked.take(step.before[name], after[name]);
      after[name] = tracked.result(this.judge) ?? after[name]!;
    }
    return { ...step, after };
  }

  *findings(): Generator<[subject: string, findings: Finding[]]> {
    for (const [owner, files] of this.media) {
      for (const [name, { bytes, caption }] of owner?.isInTree === false ? [] : files) {
        yield [placeText({ url: owner?.url, name }), bytes?.findings ?? []];
        yield [`the caption of ${placeText({ url: owner?.url, name })}`, caption?.findings ?? []];
      }
    }
    for (const [path, { findings }] of this.themeFiles)
      if (this.overlay.themes.files.has(path)) yield [path, findings];
    for (const [name, { findings }] of this.settings) yield [`the setting ${name}`, findings];
  }

  private mergeText(sides: Sides<BlobId | null>, decide: Decide): BlobId | null {
    let isOverlap = false;
    const whole = mergeWhole(sides, () => ((isOverlap = true), 'mine'));
    if (!isOverlap) return whole;
    const [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map((id) => id && this.blobs.get(id));
    if (base && mine && theirs && ![base, mine, theirs].some(isBinary))
      return this.blobs.add(
        mergeValues(
          { base: base.toString(), mine: mine.toString(), theirs: theirs.toString() },
          decide,
        ) as string,
      );
    const told = (bytes: Buffer | null | undefined): string =>
      bytes ? `a file of ${bytes.length} bytes` : 'no file';
    return sides[decide({ path: [], mine: told(mine), theirs: told(theirs) })];
  }
}
