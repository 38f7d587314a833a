import type { Browser, Page, Route } from 'playwright-core';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { launchBrowser } from './browser.js';
import type { Subject } from './screenshot.js';

const PATIENCE_MS = 30_000;

/** What a page asked for in vain. */
export interface Refused {
  blocked: Set<string>;
  missing: Set<string>;
}

/** Runs `use` with a browser of its own, which ends with it, on a cancel, or when `use` takes too long. */
export async function withBrowser<T>(
  browserPath: string | undefined,
  call: Call,
  use: (browser: Browser) => Promise<T>,
  patienceMs: number = PATIENCE_MS,
): Promise<T> {
  const browser = await launchBrowser(browserPath);
  const timeout = AbortSignal.timeout(patienceMs);
  const close = (): void => void browser.close().catch(() => {});
  for (const signal of [call.signal, timeout]) signal.addEventListener('abort', close);
  try {
    call.signal.throwIfAborted();
    return await use(browser);
  } catch (error) {
    call.signal.throwIfAborted();
    if (!timeout.aborted) throw error;
    throw new ToolError(
      'NETWORK',
      `The page did not finish loading in ${patienceMs / 1000} s. Look for a script that never ends.`,
    );
  } finally {
    call.signal.removeEventListener('abort', close);
    await browser.close();
  }
}

/** Shows the subject in a page, which gets the site's own files from us and nothing else. */
export async function loadPage(page: Page, subject: Subject): Promise<Refused> {
  const [blocked, missing] = [new Set<string>(), new Set<string>()];
  const own = new URL(subject.url);
  const answer = async (route: Route): Promise<void> => {
    const request = route.request();
    const url = new URL(request.url());
    if (url.href === own.href)
      return route.fulfill({ body: subject.html, contentType: 'text/html; charset=utf-8' });
    if (url.origin !== own.origin) blocked.add(url.host);
    const isWanted =
      url.origin === own.origin && request.method() === 'GET' && request.resourceType() !== 'media';
    // "aborted" keeps the page in place when a script tries to leave it.
    if (!isWanted) return route.abort('aborted');
    const served = await subject.serve(url);
    if (!served && url.pathname !== '/favicon.ico') missing.add(url.pathname);
    return route.fulfill(served ?? { status: 404 });
  };
  page.setDefaultTimeout(0);
  await page.context().route('**/*', (route) => answer(route).catch(() => route.abort().catch(() => {})));
  await page.goto(own.href);
  return { blocked, missing };
}
