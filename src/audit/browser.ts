import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, BrowserType } from 'playwright-core';
import { errnoOf, messageOf, ToolError } from '../common/errors.js';
import { findProgram } from '../workspace/find-program.js';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
/** The installers for macOS and Windows leave the PATH alone. */
const INSTALLED_AT = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  ...['PROGRAMFILES', 'LOCALAPPDATA'].flatMap((name) =>
    process.env[name] ? join(process.env[name], 'Google/Chrome/Application/chrome.exe') : [],
  ),
];
/** The browser gets every byte from us, so it needs no network, and is given none. */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy',
];

function findBrowser(setting: string | undefined): string {
  const path = setting ? findProgram(setting) : (findProgram(...PROGRAMS) ?? INSTALLED_AT.find(existsSync));
  if (path) return path;
  throw new ToolError(
    'UNSUPPORTED',
    setting
      ? `SITEWRIGHT_BROWSER names ${setting}, which is no program. Set it to the path of Chrome or Chromium.`
      : 'This needs Chrome or Chromium. Install one, or set SITEWRIGHT_BROWSER to its path.',
  );
}

async function loadLibrary(): Promise<BrowserType> {
  try {
    return (await import('playwright-core')).chromium;
  } catch (error) {
    if (errnoOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new ToolError(
      'UNSUPPORTED',
      'This needs the optional package playwright-core. Install Sitewright again without --omit=optional.',
    );
  }
}

export async function launchBrowser(setting: string | undefined): Promise<Browser> {
  const executablePath = findBrowser(setting);
  const chromium = await loadLibrary();
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath,
      chromiumSandbox,
      args: NO_NETWORK,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    // The sandbox cannot start as root, nor in most containers.
    return await launch(true).catch(() => launch(false));
  } catch (error) {
    throw new ToolError(
      'UNSUPPORTED',
      `${executablePath} did not start (${messageOf(error).split('\n', 1)[0]}). Set SITEWRIGHT_BROWSER to a working Chrome or Chromium.`,
    );
  }
}
