import type { Browser, CDPSession, Page } from 'playwright-core';
import { loadPage, type Refused } from '../../../audit/page-load.js';
import { DEVICES, SETTLE, type Subject } from '../../../audit/screenshot.js';
import { sha256 } from '../../../common/hash.js';
import { type Band, bandsFor, compare, type Mark } from './marks.js';
import { type Layout, READ_LAYOUT } from './pieces.js';

export type Device = keyof typeof DEVICES;
export type BeforeAndAfter<T> = Partial<Record<'before' | 'after', T>>;
export const SIDES = ['before', 'after'] as const;

/** The width of a picture, and how much of a page it shows at most. */
const FORMATS: Record<Device, { pixels: number; tallest: number }> = {
  desktop: { pixels: 880, tallest: 2200 },
  mobile: { pixels: 390, tallest: 2200 },
};
const QUALITY = 62;

export interface Picture {
  /** Of the whole page, in its own pixels, as are the marks and the bands. */
  width: number;
  height: number;
  marks: Mark[];
  bands: (Band & { source: string })[];
}

export interface PicturePair extends BeforeAndAfter<Picture> {
  /** `layout` is a difference that no single element shows. */
  differs: 'marked' | 'restyled' | 'layout' | 'not';
}

type SideName = (typeof SIDES)[number];

interface Tab {
  page: Page;
  session: CDPSession;
  /** The two sides name their resized images differently, so an image is known by a hash of its bytes. */
  hashes: Map<string, string>;
}

export interface Shots extends Record<Device, PicturePair> {
  /** Hosts whose images, fonts or videos the pictures lack. */
  blocked: string[];
}

function eachSide<From, To>(
  sides: BeforeAndAfter<From>,
  work: (from: From, side: SideName) => Promise<To>,
): Promise<(To | undefined)[]> {
  return Promise.all(SIDES.map(async (side) => sides[side] && work(sides[side], side)));
}

async function emulate({ session }: Tab, device: Device): Promise<void> {
  const mobile = device === 'mobile';
  await Promise.all([
    session.send('Emulation.setDeviceMetricsOverride', {
      ...DEVICES[device].viewport,
      mobile,
      deviceScaleFactor: 1,
    }),
    session.send('Emulation.setTouchEmulationEnabled', { enabled: mobile }),
  ]);
}

async function layoutOf({ page, hashes }: Tab): Promise<Layout> {
  await page.evaluate(SETTLE);
  const layout = JSON.parse(await page.evaluate<string>(READ_LAYOUT)) as Layout;
  for (const piece of layout.pieces) piece.key = hashes.get(piece.key) ?? piece.key;
  return layout;
}

async function pictureOf(
  { session }: Tab,
  device: Device,
  layout: Layout,
  marks: Mark[],
  fromTop?: boolean,
): Promise<Picture> {
  const { width, height } = layout;
  const { pixels, tallest } = FORMATS[device];
  const top = fromTop ? [{ x: 0, y: 0, width, height: marks.length > 0 ? tallest / 3 : height }] : [];
  const bands: Picture['bands'] = [];
  for (const band of bandsFor([...top, ...marks], layout, tallest)) {
    const { data } = await session.send('Page.captureScreenshot', {
      format: 'webp',
      quality: QUALITY,
      clip: { x: 0, width, ...band, scale: pixels / width },
      captureBeyondViewport: true,
    });
    bands.push({ ...band, source: `data:image/webp;base64,${data}` });
  }
  return { width, height, marks, bands };
}

async function pairOf(tabs: BeforeAndAfter<Tab>, device: Device): Promise<PicturePair> {
  const [old, next] = await eachSide(tabs, layoutOf);
  const comparison = old && next && compare(old, next);
  const [before, after] = await eachSide(tabs, (tab, side) =>
    pictureOf(
      tab,
      device,
      (side === 'before' ? old : next)!,
      comparison?.[side] ?? [],
      comparison?.isRestyled,
    ),
  );
  const seen = (layout?: Layout, picture?: Picture): string =>
    String([
      layout?.pieces.map(({ x, y, width, height }) => [x, y, width, height].map(Math.round)),
      picture?.bands.map(({ source }) => source),
    ]);
  if (comparison?.isRestyled) return { before, after, differs: 'restyled' };
  if (!comparison || comparison.before.length + comparison.after.length > 0)
    return { before, after, differs: 'marked' };
  return { before, after, differs: seen(old, before) === seen(next, after) ? 'not' : 'layout' };
}

/**
 * Takes the pictures of one page after another. Opening a tab and loading a page cost most, so it keeps a tab for
 * each side, and turns that into a phone with the page in place.
 */
export class Camera {
  private tabs: BeforeAndAfter<Promise<Tab>> = {};

  constructor(private readonly browser: Browser) {}

  async take(subjects: BeforeAndAfter<Subject>): Promise<Shots> {
    const refusals: Refused[] = [];
    const [before, after] = await eachSide(subjects, async (subject, side) => {
      const tab = await (this.tabs[side] ??= this.openTab());
      const serve: Subject['serve'] = async (url) => {
        const served = await subject.serve(url);
        if (served?.contentType?.startsWith('image/')) tab.hashes.set(url.href, sha256(served.body));
        return served;
      };
      await emulate(tab, 'desktop');
      refusals.push(await loadPage(tab.page, { ...subject, serve }));
      return tab;
    });
    const desktop = await pairOf({ before, after }, 'desktop');
    await eachSide({ before, after }, (tab) => emulate(tab, 'mobile'));
    const mobile = await pairOf({ before, after }, 'mobile');
    return { desktop, mobile, blocked: refusals.flatMap(({ blocked }) => [...blocked]) };
  }

  /** Gives up its tabs, in which a script may be stuck. */
  reset(): void {
    for (const tab of Object.values(this.tabs)) tab.then(({ page }) => page.close()).catch(() => {});
    this.tabs = {};
  }

  private async openTab(): Promise<Tab> {
    const page = await this.browser.newPage({
      viewport: null,
      reducedMotion: 'reduce',
      serviceWorkers: 'block',
    });
    return { page, session: await page.context().newCDPSession(page), hashes: new Map() };
  }
}
