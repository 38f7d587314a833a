import { readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import type { Call } from '../common/call.js';
import { escapeRegExp } from '../common/find-replace.js';
import { sha256 } from '../common/hash.js';
import { packagePath } from '../common/package.js';
import { described } from './accessibility.js';
import { type Declaration, FIND_VIOLATIONS, type Violation } from './axe-script.js';
import { inlineColours, readableOn, styleWithColour } from './contrast.js';
import { loadPage, withBrowser } from './page-load.js';
import { type Fault, todo } from './rules.js';
import type { Served, Subject } from './screenshot.js';

const PATIENCE_PER_PAGE_MS = 20_000;
const MOST_REMEMBERED = 100;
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
  scheme: Scheme;
}

interface Verdict {
  seen: Seen[];
  /** The hash of each file that the page loaded, by its URL. */
  files: Map<string, string>;
}

/** By a page's address and HTML. Checks come in rounds, between which most templates stay as they are. */
const verdicts = new Map<string, Verdict>();

const keyOf = ({ url, html }: Subject): string => sha256(url + html);
const hashOfFile = (served: Served | undefined): string => sha256(served?.body ?? '');

async function judge(page: Page, axe: string, subject: Subject): Promise<Verdict> {
  const files = new Map<string, string>();
  let hasDarkScheme = HAS_DARK_SCHEME.test(subject.html);
  await loadPage(page, {
    ...subject,
    async serve(url) {
      if (NOT_NEEDED.test(url.pathname)) return undefined;
      const served = await subject.serve(url);
      files.set(url.href, hashOfFile(served));
      // Automad's own stylesheet is on every page, and says nothing of the theme.
      hasDarkScheme ||=
        !url.pathname.includes('/automad/dist/') && HAS_DARK_SCHEME.test(String(served?.body));
      return served;
    },
  });
  const seenIn = async (scheme: Scheme): Promise<Seen[]> => {
    await page.evaluate(axe);
    const found = await page.evaluate<Violation[]>(`${FIND_VIOLATIONS}(${scheme === 'dark'})`);
    return found.map((violation) => ({ ...violation, scheme }));
  };
  const seen = await seenIn('light');
  if (hasDarkScheme) {
    await page.emulateMedia({ colorScheme: 'dark' });
    // A theme's script may choose its scheme once, as the page loads.
    await page.reload();
    seen.push(...(await seenIn('dark')));
  }
  return { seen, files };
}

async function earlierVerdict(subject: Subject): Promise<Verdict | undefined> {
  const verdict = verdicts.get(keyOf(subject));
  for (const [url, hash] of verdict?.files ?? [])
    if (hashOfFile(await subject.serve(new URL(url))) !== hash) return undefined;
  return verdict;
}

function faultOf(
  subject: Subject,
  { scheme, rule, help, element, contrast }: Seen,
  all: Seen[],
): BrowserFault[] {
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
export async function browserFaults(
  subjects: Subject[],
  browserPath: string | undefined,
  call: Call,
): Promise<BrowserFault[]> {
  const judged = new Map<Subject, Verdict | undefined>();
  for (const subject of subjects) judged.set(subject, await earlierVerdict(subject));
  const open = subjects.filter((subject) => !judged.get(subject));
  const judgeOpen = async (browser: Browser): Promise<void> => {
    const axe = readFileSync(packagePath('dist/axe.min.js'), 'utf8');
    if (verdicts.size > MOST_REMEMBERED) verdicts.clear();
    for (const [index, subject] of open.entries()) {
      call.progress(index, open.length, 'Checking in a browser');
      const page = await browser.newPage({ reducedMotion: 'reduce', serviceWorkers: 'block' });
      const verdict = await judge(page, axe, subject);
      await page.close();
      judged.set(subject, verdict);
      verdicts.set(keyOf(subject), verdict);
    }
  };
  if (open.length > 0)
    await withBrowser(browserPath, call, judgeOpen, PATIENCE_PER_PAGE_MS * (open.length + 1));
  const all = [...judged.values()].flatMap((verdict) => verdict!.seen);
  return [...judged].flatMap(([subject, verdict]) =>
    verdict!.seen.flatMap((seen) => faultOf(subject, seen, all)),
  );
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
