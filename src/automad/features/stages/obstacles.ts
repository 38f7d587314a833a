import type { ReportedOverlap } from '../../../changes/stage.js';
import { describeError, ToolError } from '../../../common/errors.js';
import type { OverlayPage } from '../../backend/overlay/tree.js';
import { lastSegment } from '../../model/page-urls.js';
import { refuseTemplateInUse, refuseThemeInUse } from '../../steps/served-site.js';
import { themeRevision } from '../../steps/theme-folder-step.js';
import { pagesBrokenByTheme } from '../../steps/theme-switch.js';
import { type Conflict, conflictAt } from './conflicts.js';
import type { StagedSite } from './staged-site.js';

const GONE =
  'It has been deleted, moved or renamed on the site. Bring it back there, undo its changes in the stage, or release with prefer "site" to leave them out.';

const REPLACED =
  'The site has another page at this URL now, which the stage would move. Bring the former one back there, or move this one back in the stage.';

function isMoved(page: OverlayPage): boolean {
  return page.name !== undefined && (page.parent !== page.formerParent || page.url !== page.origin);
}

async function replacedPages({ overlay, pages }: StagedSite): Promise<Conflict[]> {
  const conflicts: Conflict[] = [];
  for (const page of overlay.tree.touched)
    if (page.isInTree && isMoved(page) && (await pages.movesAnother(page)))
      conflicts.push({ place: page.siteUrl!, problem: REPLACED });
  return conflicts;
}

/** The site's pages that the stage builds on, and that are no longer there. One that nothing needs is dropped. */
async function lostPages({ overlay, pages, judge }: StagedSite): Promise<Conflict[]> {
  const { tree, media } = overlay;
  const needed = new Set<OverlayPage>();
  for (const page of [...tree.touched, ...media.changes.keys()])
    for (let at = page; at?.isInTree; at = at.parent) needed.add(at);
  const conflicts: Conflict[] = [];
  for (const page of needed) {
    if (!page.siteUrl || !page.isInTree || (await tree.rowOf(page))) continue;
    const below = [...needed].filter((other) => other.isWithin(page));
    const hasFiles = async (other: OverlayPage): Promise<boolean> =>
      [...(media.changes.get(other)?.values() ?? [])].some(({ bytes }) => bytes);
    const flags = await Promise.all(
      below.map(async (other) => pages.changes(other) || isMoved(other) || hasFiles(other)),
    );
    const rows = await Promise.all(below.map((other) => tree.rowOf(other)));
    if (flags.includes(true) && (judge.prefer !== 'site' || rows.some(Boolean)))
      conflicts.push({ place: page.siteUrl, problem: GONE });
    else await tree.place(page, tree.trash, `${page.segment}-${tree.trash.arrived.size}`, page.segment);
  }
  return conflicts;
}

async function takenPlaces({ overlay, base }: StagedSite): Promise<Conflict[]> {
  const { tree } = overlay;
  const conflicts: Conflict[] = [];
  const arrived = [...tree.touched].filter((page) => page.name !== undefined && page.isInTree);
  const urls = new Map<string, number>();
  for (const parent of new Set(arrived.map((page) => page.parent!)))
    for (const { url } of await tree.children(parent)) urls.set(url, (urls.get(url) ?? 0) + 1);
  for (const page of arrived) {
    if (urls.get(page.url)! > 1)
      conflicts.push({
        place: page.url,
        problem:
          'The site has a page of its own there now. Give the staged one another slug, or delete it in the stage.',
      });
  }
  const trash = overlay.restored.size > 0 ? await base.backend.listTrash() : [];
  for (const [path, page] of overlay.restored) {
    if (page.isInTree && !trash.some((entry) => entry.path === path))
      conflicts.push({
        place: page.url,
        problem: `${lastSegment(path)} is no longer in the trash. Undo its restore in the stage.`,
      });
  }
  return conflicts;
}

/** Each theme step made sure that no page would fail. Pages may have come since. */
async function themeTrouble({ overlay, base, site, steps, judge }: StagedSite): Promise<Conflict[]> {
  const conflicts: Conflict[] = [];
  const guard = (place: string, check: Promise<void>): Promise<unknown> =>
    check.catch((error: unknown) => {
      if (!(error instanceof ToolError) || !['CONFLICT', 'NOT_FOUND'].includes(error.code)) throw error;
      conflicts.push({ place, problem: describeError(error).message });
    });
  const { themes } = overlay;
  for (const key of themes.added.keys())
    if (!themes.gone.has(key) && base.themes.kindOf(key))
      conflicts.push({
        place: key,
        problem: 'The site has a theme of that name now. Uninstall one of the two.',
      });
  for (const key of themes.gone) {
    if (!themes.added.has(key)) await guard(key, refuseThemeInUse(site, key));
    const first = steps.find((step) =>
      step.kind === 'theme-folder'
        ? step.key === key
        : step.kind === 'file' && step.path.startsWith(`${key}/`),
    );
    const isChanged =
      first?.kind === 'theme-folder' &&
      base.themes.kindOf(key) &&
      first.revision !== themeRevision(base.themes, key);
    if (isChanged && judge.prefer === 'site' && !themes.added.has(key)) themes.bringBack(key);
    else if (isChanged && judge.prefer !== 'stage')
      conflicts.push({ place: key, stage: 'uninstalled', site: 'its files have changed' });
  }
  for (const [path, { before, after }] of themes.files)
    if (before && !after) await guard(path, refuseTemplateInUse(site, path));
  if (steps.some(({ kind }) => kind === 'theme-check')) {
    const { theme } = await overlay.facts();
    const check = async (): Promise<void> => {
      const urls = (await pagesBrokenByTheme(site, theme)).map(({ url }) => url);
      if (urls.length > 0)
        throw new ToolError(
          'CONFLICT',
          `It lacks the template of ${urls.join(', ')}. Activate it again in the stage, with a template for them.`,
        );
    };
    if (theme !== (await base.backend.facts()).theme) await guard(theme, check());
  }
  return conflicts;
}

/** All that keeps a stage from being released on the site as it is now. */
export async function obstaclesTo(
  staged: StagedSite,
): Promise<{ conflicts: Conflict[]; marks: ReportedOverlap[] }> {
  const structural = [
    ...(await lostPages(staged)),
    ...(await replacedPages(staged)),
    ...(await takenPlaces(staged)),
    ...(await themeTrouble(staged)),
  ];
  const found = [...staged.pages.findings(), ...staged.files.findings()];
  const overlaps = found.flatMap(([subject, findings]) =>
    findings.map((finding) => conflictAt(subject, finding)),
  );
  return {
    conflicts: [
      ...new Map([...overlaps, ...structural].map((conflict) => [conflict.place, conflict])).values(),
    ],
    marks: found.flatMap(([, findings]) => findings.flatMap(({ mark }) => mark ?? [])),
  };
}
