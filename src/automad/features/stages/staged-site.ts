import type { Blobs } from '../../../changes/blobs.js';
import type { Ledger } from '../../../changes/ledger.js';
import type { Planning, Step } from '../../../changes/plan.js';
import type { StageLog } from '../../../changes/stage.js';
import { Workspace } from '../../../workspace/workspace.js';
import { MirroredSite } from '../../backend/overlay/mirrored-site.js';
import { Overlay } from '../../backend/overlay/overlay.js';
import type { OverlayAge } from '../../backend/overlay/tree.js';
import { isPage } from '../../model/document.js';
import { overlaidDrafts } from '../../steps/own-drafts.js';
import { overlaidRecords } from '../../steps/records.js';
import { SiteRehearsal } from '../../steps/rehearsal.js';
import { type OverlaidSite, type ShowableStep, showStep } from '../../steps/show-step.js';
import { type AutomadSite, POLICY_FILE, siteWith } from '../../steps/site.js';
import { automadStepKinds } from '../../steps/step-kinds.js';
import type { SwitchCheckStep } from '../../steps/switch-check-step.js';
import { templateFields } from '../../templates/analysis/template-fields.js';
import { Judge, type Preference } from './conflicts.js';
import { StagedFiles } from './staged-files.js';
import { StagedPages } from './staged-pages.js';
import { refuseUnconfirmedCode } from './unconfirmed-code.js';

export interface StagedSiteOptions {
  age: OverlayAge;
  /** True to find every conflict, which can take a download of each file that the stage replaces. */
  exact?: boolean;
  prefer?: Preference;
}

/** A site as it is now, with the changes of a stage on top. */
export class StagedSite {
  /** What an action is given. */
  readonly site: OverlaidSite;
  readonly overlay: Overlay;
  /** The site without the stage. Both rest on the same reads, so no outside edit can fall between them. */
  readonly base: OverlaidSite;
  readonly pages: StagedPages;
  readonly files: StagedFiles;
  readonly judge: Judge;
  /** The steps that have been shown, as they were staged. */
  readonly steps: (ShowableStep | SwitchCheckStep)[] = [];
  /** True when the site below publishes by way of a draft. */
  readonly savesDraftsFirst: boolean;
  private readonly mirrored: MirroredSite;
  private themes?: Workspace;

  private constructor(
    real: AutomadSite,
    readonly log: StageLog,
    readonly blobs: Blobs,
    private readonly options: StagedSiteOptions,
  ) {
    this.base = siteWith(real, { backend: new Overlay(real.backend, options.age) });
    const overlay = (this.overlay = new Overlay(this.base.backend));
    this.mirrored = new MirroredSite(real.mirrors, overlay, {
      themesFolder: () => real.themes.root,
      rendering: () => real.backend.rendering,
    });
    const { mirrored } = this;
    this.savesDraftsFirst = real.backend.behindDrafts !== undefined;
    overlay.rendering = {
      base: () => mirrored.base(),
      serves: (path, call) => mirrored.serves(path, call),
      async open(version, call) {
        if (real.settings.writeMode !== 'unrestricted')
          await refuseUnconfirmedCode(overlay.themes, () => real.themes);
        return mirrored.open(version, call);
      },
    };
    // What a back end does on the way matters only once the stage is released, which is rehearsed for itself.
    overlay.can = {
      keepFolderNames: real.backend.can.keepFolderNames,
      listPins: real.backend.can.listPins,
      unpublish: true,
      moveQuietly: true,
      restoreInPlace: true,
      get visit() {
        return mirrored.canRender;
      },
    };
    const onSite = overlay.templateFields;
    overlay.templateFields = (theme, template) =>
      this.templateFields(theme, template) ?? onSite(theme, template);
    overlay.cacheDoubt = async () => undefined;
    const themes = (): Workspace => (this.themes ??= new Workspace(mirrored.themesFolder(), POLICY_FILE));
    let kinds: Ledger['kinds'] | undefined;
    const site: OverlaidSite = (this.site = siteWith(real, {
      backend: overlay,
      ownDrafts: overlaidDrafts(real.ownDrafts),
      records: overlaidRecords(real.records),
      get themes() {
        return themes();
      },
      ledger: {
        journal: log,
        get kinds() {
          return (kinds ??= automadStepKinds(site));
        },
        rehearse: (planning: Planning, undone: Step[]) => new SiteRehearsal(site, planning, { undone }),
      },
    }));
    this.judge = new Judge(log.reported(), options.prefer);
    this.pages = new StagedPages(this.base, overlay, this.judge);
    this.files = new StagedFiles(real, overlay, this.judge, blobs, options.exact ?? false);
  }

  /** The caller closes it. `blobs` must hold the files of the stage. */
  static async open(
    real: AutomadSite,
    log: StageLog,
    blobs: Blobs,
    options: StagedSiteOptions,
  ): Promise<StagedSite> {
    const staged = new StagedSite(real, log, blobs, options);
    const steps = log.ownSteps() as ShowableStep[];
    const refs = steps.flatMap((step) => (step.kind === 'document' && isPage(step.ref) ? step.ref : []));
    // One round trip for most of what the steps will ask for.
    const listed = refs.length > 1 && real.backend.behindDrafts ? await staged.base.backend.listPages() : [];
    await staged.overlay.load(listed.flatMap(({ url }) => (refs.includes(url) ? url : [])));
    for (const step of steps) await staged.show(step);
    return staged;
  }

  /** Puts one more step on top. */
  async show(any: Step): Promise<void> {
    const step = any as ShowableStep;
    const show = (merged: Step): Promise<void> => showStep(this.site, merged, this.blobs);
    this.steps.push(step);
    if (step.kind === 'page-move') this.pages.noteMover(step.url, step.created);
    if (step.kind === 'document') {
      const showMerged = await this.pages.takeDocument(step);
      await show(step);
      showMerged();
    } else if (step.kind === 'page-order') await show(await this.pages.takeOrder(step));
    else if (step.kind === 'config') await show(await this.files.takeSettings(step));
    else if (step.kind === 'file') await show(this.files.takeThemeFile(step));
    else if (step.kind !== 'page-trash' || !this.options.exact || (await this.pages.takeDeletion(step)))
      await show(step);

    if (step.kind === 'media') await this.files.takeMedia(step);
    if ('moved' in step && step.moved) {
      if (step.kind !== 'document') await this.pages.takeMove(step.moved);
      this.pages.showAll();
    }
    if (this.themes && (step.kind === 'file' || step.kind === 'theme-folder')) this.mirrored.themesFolder();
  }

  close(): void {
    this.mirrored.close();
  }

  private templateFields(theme: string, template: string): string[] | undefined {
    if (!this.overlay.themes.isChanged) return undefined;
    const key = theme || (this.overlay.siteWide.get('shared')?.fields['theme'] as string | undefined);
    const isThere =
      key && this.site.themes.permits(key, 'read') && this.site.themes.kindOf(`${key}/${template}.php`);
    const names = isThere ? templateFields(this.site.themes, key, template) : [];
    return names.length > 0 ? names : undefined;
  }
}
