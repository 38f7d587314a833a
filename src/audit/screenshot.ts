import type { Page } from 'playwright-core';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { loadPage, withBrowser } from './page-load.js';

export const DEVICES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  mobile: { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
};
/** Models shrink a taller image until its text is unreadable. */
const TALLEST_IMAGE = 1600;
const JPEG_QUALITY = 80;
const MOST_LISTED = 5;

/** Waits, for 5 s at most, for what scripts add, lazy images and fonts. Automad's images fade in for 300 ms. */
export const SETTLE = `(async () => {
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const settle = async () => {
    await pause(100);
    await Promise.all([...document.images].map((image) => ((image.loading = 'eager'), image.decode().catch(() => {}))));
    await document.fonts.ready;
    if (document.querySelector('am-img-loader')) await pause(400);
  };
  await Promise.race([settle(), pause(5000)]);
  const { scrollWidth, scrollHeight } = document.documentElement;
  return { width: scrollWidth, height: Math.max(scrollHeight, document.body?.scrollHeight ?? 0) };
})()`;

export interface Served {
  body: Buffer | string;
  contentType?: string;
}

export interface Subject {
  url: string;
  html: string;
  /** Answers the page's requests to its own origin. Undefined stands for a 404. */
  serve(url: URL): Promise<Served | undefined> | Served | undefined;
}

export interface ScreenshotOptions {
  device?: keyof typeof DEVICES;
  scheme?: 'light' | 'dark';
  /** Pixels from the top of the page. */
  offset?: number;
  browserPath?: string;
}

export interface ScreenshotFacts {
  width: number;
  height: number;
  /** The offset of the part below the image. */
  next?: number;
  overflow?: string;
  missing?: string[];
  blockedHosts?: string[];
  scriptErrors?: string[];
}

export interface Screenshot {
  about: ScreenshotFacts;
  image: { base64: string; mimeType: string };
}

function listed(items: Set<string>): string[] | undefined {
  return items.size > 0 ? [...items].slice(0, MOST_LISTED).map((item) => item.slice(0, 200)) : undefined;
}

async function capture(page: Page, subject: Subject, width: number, offset: number): Promise<Screenshot> {
  const scriptErrors = new Set<string>();
  page.on('pageerror', ({ message }) => scriptErrors.add(message));
  const { blocked, missing } = await loadPage(page, subject);
  const size = await page.evaluate<{ width: number; height: number }>(SETTLE);
  const height = Math.min(TALLEST_IMAGE, size.height - offset);
  if (height <= 0)
    throw new ToolError('VALIDATION', `The page is ${size.height} pixels high. Pass a smaller offset.`);
  const image = await page.screenshot({
    type: 'jpeg',
    quality: JPEG_QUALITY,
    fullPage: true,
    clip: { x: 0, y: offset, width, height },
    animations: 'disabled',
  });
  return {
    about: {
      width,
      height,
      next: offset + height < size.height ? offset + height : undefined,
      overflow: size.width > width ? `The page is ${size.width} pixels wide.` : undefined,
      missing: listed(missing),
      blockedHosts: listed(blocked),
      scriptErrors: listed(scriptErrors),
    },
    image: { base64: image.toString('base64'), mimeType: 'image/jpeg' },
  };
}

/** Draws a page in a browser of its own, which ends with the call. */
export function takeScreenshot(
  subject: Subject,
  { device = 'desktop', scheme = 'light', offset = 0, browserPath }: ScreenshotOptions,
  call: Call,
): Promise<Screenshot> {
  return withBrowser(browserPath, call, async (browser) => {
    const page = await browser.newPage({ ...DEVICES[device], colorScheme: scheme, serviceWorkers: 'block' });
    return capture(page, subject, DEVICES[device].viewport.width, offset);
  });
}
