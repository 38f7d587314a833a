import type { Finding } from '../../../audit/findings.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import type { Backend } from '../../backend/backend.js';
import type { Renderer } from '../../backend/rendering.js';
import {
  type Fields,
  hidesPublished,
  type PageUrl,
  readable,
  sameContent,
  type Versions,
} from '../../model/document.js';
import { kindOfField } from '../../model/field-kinds.js';
import { siteWith } from '../../steps/site.js';
import { checkSite } from '../check/check-site.js';
import type { Outcome } from '../stages/outcome.js';
import { SIDES } from './camera.js';
import type { Sites, Views } from './pictures.js';
import type { Subject } from './subjects.js';

/** On a larger site, only the pages of the review are rendered. The stored content of all is checked. */
const MOST_RENDERED = 60;

export interface FindingChanges {
  added: Finding[];
  removed: Finding[];
  /** Set when not every page was rendered: how many were. */
  rendered?: number;
}

/** What makes a finding the same one on both sides. A line moves with any edit above it. */
function identity(
  { rule, document, component, field, theme, file, line, message }: Finding,
  url?: string,
): string {
  return JSON.stringify([rule, url, document, component, field, theme, file, line ? '' : message]);
}

/** Only then are the rules worth their time that need a browser, such as that on contrast. */
function changesLook({ themeFiles, siteWide }: Outcome): boolean {
  const lookOf = ({ published }: Versions): Fields =>
    Object.fromEntries(
      Object.entries(readable(published) ?? {}).filter(([name]) =>
        ['setting', 'css'].includes(kindOfField(name)),
      ),
    );
  return (
    themeFiles.length > 0 || siteWide.some(({ before, after }) => !sameContent(lookOf(before), lookOf(after)))
  );
}

/** The findings of the site's check that the stage brings and that it ends. */
export async function findingChanges(
  sites: Sites,
  views: Views | undefined,
  { outcome, subjects }: { outcome: Outcome; subjects: Subject[] },
  call: Call,
): Promise<FindingChanges> {
  const { tree } = sites.after.overlay;
  const pages = await sites.after.overlay.listPages();
  const isSmall = pages.length <= MOST_RENDERED;
  // Nothing of a page out of sight, or of someone else's draft, may be quoted.
  const quotable = new Map(pages.map(({ url, live }) => [url as string | undefined, live]));
  for (const { after, inOthersDraft } of subjects) if (after) quotable.set(after.page?.url, !inOthersDraft);
  /** Where a finding's page is after the stage. */
  const urlAfter = ({ url }: Finding, side: keyof Sites): string | undefined =>
    url && side === 'before' ? tree.from(url as PageUrl)?.url : url;
  const shown = subjects.filter(({ reason }) => reason !== 'unseen').slice(0, MOST_RENDERED);
  const check = async (side: keyof Sites): Promise<Finding[]> => {
    const { site, overlay } = sites[side];
    const own = overlay.rendering;
    const rendering: Renderer = {
      base: () => own.base(),
      serves: (...given) => own.serves(...given),
      // Both sides are rendered or neither, and with the view that the pictures are taken of.
      async open() {
        if (!views) throw new ToolError('UNSUPPORTED', 'The stage cannot be drawn.');
        return { ...views[side], close() {} };
      },
    };
    const backend: Backend = Object.create(overlay, { rendering: { value: rendering } });
    const rendered =
      isSmall && views ? undefined : new Set(shown.flatMap((subject) => subject[side]?.page?.url ?? []));
    const browser = changesLook(outcome);
    const quiet = { ...call, progress() {} };
    const { findings } = await checkSite(
      { limit: Infinity, rendered, browser },
      siteWith(site, { backend }),
      quiet,
    );
    // Drafts have a list of their own, and a problem that goes with its page has not been solved.
    return findings.filter(
      (one) => one.rule !== 'site/waiting-draft' && (!one.url || quotable.get(urlAfter(one, side))),
    );
  };
  const [before, after] = await Promise.all(SIDES.map(check));
  const remaining = new Map<string, Finding[]>();
  for (const finding of before!) {
    const key = identity(finding, urlAfter(finding, 'before'));
    remaining.set(key, [...(remaining.get(key) ?? []), finding]);
  }
  const added = after!.filter((finding) => !remaining.get(identity(finding, finding.url))?.pop());
  const removed: Finding[] = [];
  for (const finding of [...remaining.values()].flat()) {
    // Where a live site hides a published version, the check has read the draft.
    const ref = (finding.url as PageUrl | undefined) ?? finding.document;
    if (!ref || !hidesPublished((await sites.before.overlay.read(ref)) ?? {})) removed.push(finding);
  }
  return {
    added,
    removed,
    rendered: views ? (isSmall ? undefined : shown.length) : 0,
  };
}
