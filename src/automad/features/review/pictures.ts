import { setTimeout as sleep } from 'node:timers/promises';
import { withBrowser } from '../../../audit/page-load.js';
import type { Subject as Drawn } from '../../../audit/screenshot.js';
import type { Call } from '../../../common/call.js';
import { messageOf, ToolError } from '../../../common/errors.js';
import { failureOf } from '../../backend/render-failure.js';
import type { View } from '../../backend/rendering.js';
import type { PageUrl } from '../../model/document.js';
import { parentUrl } from '../../model/page-urls.js';
import type { StagedSite } from '../stages/staged-site.js';
import { type BeforeAndAfter, Camera, type Shots, SIDES } from './camera.js';
import { type Subject, titleOf } from './subjects.js';

/** While one waits for a page to settle, the other has the processor. */
const CAMERAS = 2;
const MOST_PAGES = 12;
const MOST_SAMPLES = 8;
const PATIENCE_PER_PAGE_MS = 20_000;
/** No further page is begun after this long. */
const PATIENCE_MS = 90_000;
const ALL_PATIENCE_MS = 180_000;

export type Sites = Record<'before' | 'after', StagedSite>;
export type Views = Record<'before' | 'after', View>;

export interface Pictures {
  shots?: Shots;
  isStuck?: true;
  /** What visitors get in place of the page, such as an error. */
  instead: BeforeAndAfter<string>;
}

/** The pages that get pictures. Templates have a share of their own, so that many edits do not crowd them out. */
export function worthPictures(subjects: Subject[]): Subject[] {
  const pages = subjects.filter(({ ref, inOthersDraft }) => ref.startsWith('/') && !inOthersDraft);
  const chosen = new Set([
    ...pages.filter(({ reason }) => reason !== 'sample').slice(0, MOST_PAGES),
    ...pages.filter(({ reason }) => reason === 'sample').slice(0, MOST_SAMPLES),
  ]);
  return pages.filter((subject) => chosen.has(subject));
}

export async function openViews(sites: Sites, call: Call): Promise<Views> {
  const open = (side: keyof Sites): Promise<View> => sites[side].overlay.rendering.open('published', call);
  const after = await open('after');
  try {
    return { before: await open('before'), after };
  } catch (error) {
    after.close();
    throw error;
  }
}

/**
 * Makes pages that visitors will not get public, in the two overlays alone. An editor's view would show them
 * too, but beside everyone's drafts and private pages.
 */
async function reveal(sites: Sites, subjects: Subject[]): Promise<void> {
  for (const side of SIDES) {
    const { overlay } = sites[side];
    const revealed = new Map<PageUrl, Record<string, unknown>>();
    for (const { page, fields } of subjects.flatMap((subject) => subject[side] ?? [])) {
      // It must not turn up in the menus of the others.
      if (fields) revealed.set(page!.url, page!.live ? fields : { ...fields, hidden: true });
      for (let url = page!.url; url !== '/';) {
        const above = await overlay.summary((url = parentUrl(url)));
        if (!above || above.open || revealed.has(url)) continue;
        const before = await sites.before.overlay.summary(overlay.tree.at(url)?.siteUrl ?? '/.');
        const title = await titleOf(sites.after, { before, after: above });
        revealed.set(url, { title, template: above.template, hidden: true });
      }
    }
    for (const [url, fields] of revealed) overlay.put(url, { published: { ...fields, private: false } });
  }
}

async function render(subject: Subject, views: Views): Promise<[BeforeAndAfter<Drawn>, Pictures['instead']]> {
  const [drawn, instead]: [BeforeAndAfter<Drawn>, Pictures['instead']] = [{}, {}];
  const one = async (side: keyof Views): Promise<void> => {
    const [view, url] = [views[side], subject[side]?.page?.url];
    if (!url) return;
    const reply = await view.page(url);
    const failure = failureOf(reply);
    if (failure) instead[side] = `Visitors get an error in place of this page: ${failure.message}`;
    else if (reply.location) instead[side] = `This page sends its visitors on to ${reply.location}`;
    else if (reply.status >= 400) instead[side] = 'Visitors do not get this page.';
    else drawn[side] = { url: view.base + url, html: reply.text, serve: (address) => view.serve(address) };
  };
  await Promise.all(SIDES.map(one));
  return [drawn, instead];
}

/** Two mirrors differ in the names of resized images, and in the times of files. */
function withoutStamps(page: Drawn | undefined): string | undefined {
  return page?.html.replace(/\.[0-9a-f]{8}(?=\.\w{3,4}\b)|\?m=\d+/g, '');
}

async function picturesOf(subject: Subject, views: Views, camera: Camera): Promise<Pictures> {
  const [drawn, instead] = await render(subject, views);
  const isUntouched =
    subject.reason === 'side-effect' && withoutStamps(drawn.before) === withoutStamps(drawn.after);
  if (isUntouched || !(drawn.before ?? drawn.after)) return { instead };
  const timeout = sleep(PATIENCE_PER_PAGE_MS, undefined, { ref: false });
  // A page's own scripts can break the browser's work in any way, and the other pages are still worth having.
  const shots = await Promise.race([camera.take(drawn), timeout]).catch(() => undefined);
  if (shots) return { shots, instead };
  camera.reset();
  return { instead: { after: 'This page did not finish loading in a browser.' }, isStuck: true };
}

/**
 * Takes the pictures into `taken`, and returns why some are missing. The pages that visitors will not get come
 * last and after `whenSitesAreFree`, because showing them changes both overlays.
 */
export async function takePictures(
  {
    sites,
    views,
    subjects,
    taken,
  }: { sites: Sites; views: Views; subjects: Subject[]; taken: Map<Subject, Pictures> },
  whenSitesAreFree: Promise<unknown>,
  call: Call,
): Promise<string | undefined> {
  const started = performance.now();
  const shoot = async (cameras: Camera[], some: Subject[], from: Views): Promise<void> => {
    const waiting = some.values();
    const work = async (camera: Camera): Promise<void> => {
      for (const subject of waiting) {
        if (performance.now() - started > PATIENCE_MS) return;
        taken.set(subject, await picturesOf(subject, from, camera));
        call.signal.throwIfAborted();
        call.progress(taken.size, subjects.length, 'Taking pictures');
      }
    };
    await Promise.all(cameras.map(work));
  };
  const unseen = subjects.filter(({ reason }) => reason === 'unseen');
  try {
    await withBrowser(
      sites.after.site.settings.browserPath,
      call,
      async (browser) => {
        const cameras = Array.from({ length: CAMERAS }, () => new Camera(browser));
        await shoot(
          cameras,
          subjects.filter((subject) => !unseen.includes(subject)),
          views,
        );
        if (unseen.length === 0) return;
        await whenSitesAreFree;
        await reveal(sites, unseen);
        const revealing = await openViews(sites, call);
        await shoot(cameras, unseen, revealing).finally(() =>
          SIDES.forEach((side) => revealing[side].close()),
        );
      },
      ALL_PATIENCE_MS,
    );
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return messageOf(error);
  }
  return undefined;
}
