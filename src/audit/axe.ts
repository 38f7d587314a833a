import { readFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import type { Call } from '../common/call.js';
import { escapeRegExp } from '../common/find-replace.js';
import { packagePath } from '../common/package.js';
import { described } from './accessibility.js';
import { type Declaration, FIND_VIOLATIONS, type Violation } from './axe-script.js';
import { inlineColours, readableOn, styleWithColour } from './contrast.js';
import { loadPage, withBrowser } from './page-load.js';
import { type Fault, todo } from './rules.js';
import type { Subject } from './screenshot.js';

const PATIENCE_PER_PAGE_MS = 20_000;
const HAS_DARK_SCHEME = /prefers-color-scheme|light-dark\(/;
const NOT_NEEDED = /\.(jpe?g|png|gif|webp|avif|ico|woff2?|[ot]tf)$/i;

type Scheme = 'light' | 'dark';

export interface BrowserFault {
  subject: Subject;
  fault: Fault;
  /** For weak contrast: where the colour comes from, and one that can be read. */
  colour?: { declaration: Declaration; scheme: Scheme; readable: string };
}

interface Seen extends Violation {
  subject: Subject;
  scheme: Scheme;
}

async function violationsOn(
  browser: Browser,
  axe: string,
  subject: Subject,
  scheme: Scheme,
): Promise<Seen[]> {
  let hasDarkScheme = HAS_DARK_SCHEME.test(subject.html);
  const page = await browser.newPage({
    colorScheme: scheme,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
  });
  await loadPage(page, {
    ...subject,
    async serve(url) {
      const served = NOT_NEEDED.test(url.pathname) ? undefined : await subject.serve(url);
      // Automad's own stylesheet is on every page, and says nothing of the theme.
      hasDarkScheme ||=
        !url.pathname.includes('/automad/dist/') && HAS_DARK_SCHEME.test(String(served?.body));
      return served;
    },
  });
  await page.evaluate(axe);
  const found = await page.evaluate<Violation[]>(FIND_VIOLATIONS);
  await page.close();
  const inDark = scheme === 'light' && hasDarkScheme ? await violationsOn(browser, axe, subject, 'dark') : [];
  return [
    ...found.map((violation) => ({ ...violation, subject, scheme })),
    ...inDark.filter(({ contrast }) => contrast),
  ];
}

function faultOf({ subject, scheme, rule, help, element, contrast }: Seen, all: Seen[]): BrowserFault[] {
  if (!contrast)
    return [
      { subject, fault: { rule: 'a11y/axe', message: `${described(element)}: ${help} (${rule}).`, element } },
    ];
  // Those are judged on every page, without a browser.
  if (inlineColours(element)) return [];
  const { text, ground, ratio, needed, isBlended, declaration } = contrast;
  const id = JSON.stringify(declaration ?? text);
  const grounds = all.flatMap((other) =>
    other.scheme === scheme &&
    other.contrast &&
    JSON.stringify(other.contrast.declaration ?? other.contrast.text) === id
      ? other.contrast.ground
      : [],
  );
  const readable = isBlended
    ? todo('a stronger colour; or raise the opacity')
    : readableOn(text, [ground, ...grounds]);
  const fault: Fault = {
    rule: 'a11y/color-contrast',
    message: `${described(element)} is ${text} on ${ground}${scheme === 'dark' ? ' in dark mode' : ''}: a contrast of ${ratio}:1, under ${needed}.`,
    element,
    repair: { attributes: { style: styleWithColour(element, readable) } },
  };
  return [{ subject, fault, colour: declaration && { declaration, scheme, readable } }];
}

/** Runs axe-core on pages as a browser draws them: in the light scheme, and in the dark one where there is one. */
export function browserFaults(
  subjects: Subject[],
  browserPath: string | undefined,
  call: Call,
): Promise<BrowserFault[]> {
  const judge = async (browser: Browser): Promise<BrowserFault[]> => {
    const axe = readFileSync(packagePath('dist/axe.min.js'), 'utf8');
    const seen: Seen[] = [];
    for (const [index, subject] of subjects.entries()) {
      call.progress(index, subjects.length, 'Checking in a browser');
      seen.push(...(await violationsOn(browser, axe, subject, 'light')));
    }
    return seen.flatMap((violation) => faultOf(violation, seen));
  };
  return withBrowser(browserPath, call, judge, PATIENCE_PER_PAGE_MS * (subjects.length + 1));
}

/** Where a stylesheet's text has the value of a declaration. Of `light-dark()`, that is the scheme's own half. */
export function valueIn(
  css: string,
  { selector, property, earlier }: Declaration,
  scheme: Scheme,
): { offset: number; value: string } | undefined {
  const plain = (text: string): string => text.replace(/[\s"'&*]|:(?=:)/g, '').toLowerCase();
  const text = css.replace(/\/\*[^]*?(?:\*\/|$)/g, (comment) => ' '.repeat(comment.length));
  const declarations = new RegExp(
    `(?<![\\w-])${escapeRegExp(property)}\\s*:\\s*((?:@\\{[^{}]*\\}|[^;{}!]){1,200})`,
    'dg',
  );
  const found = [...text.matchAll(declarations)].filter(({ index }) => {
    const opening = text.lastIndexOf('{', index);
    const before = text.slice(Math.max(0, opening - 2000), opening);
    return plain(before.split(/[{};]|<style[^>]*>/).at(-1)!) === plain(selector);
  })[earlier];
  if (!found) return undefined;
  const [offset, value] = [found.indices![1]![0], found[1]!.trimEnd()];
  const halves = /^light-dark\(\s*((?:[^,()]|\([^()]*\))+),\s*(.+?)\s*\)$/ds.exec(value);
  const half = scheme === 'light' ? 1 : 2;
  return halves ? { offset: offset + halves.indices![half]![0], value: halves[half]! } : { offset, value };
}
