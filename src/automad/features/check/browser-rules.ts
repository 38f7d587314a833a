import { type BrowserFault, browserFaults, valueIn } from '../../../audit/axe.js';
import type { Place } from '../../../audit/findings.js';
import type { Fault } from '../../../audit/rules.js';
import type { Subject } from '../../../audit/screenshot.js';
import { placeAt } from '../../../audit/source-search.js';
import type { Call } from '../../../common/call.js';
import { messageOf } from '../../../common/errors.js';
import { sitePath } from '../../backend/rendering.js';
import { type CheckedPage, partsShownOn, sourcesOf } from './content.js';
import type { RenderedCheck } from './rendered-rules.js';
import type { Placed } from './stored-rules.js';

const MOST_TEMPLATES = 20;

export interface Sample {
  page: CheckedPage;
  html: string;
}

/** Weak contrast is repaired where the colour is declared, however many elements have it. */
function atDeclaration(
  { fault, colour }: BrowserFault,
  page: CheckedPage,
  check: RenderedCheck,
): Placed | undefined {
  if (!colour) return undefined;
  const { declaration, scheme, readable } = colour;
  const sheet = declaration.sheet && (sitePath(check.view.base, new URL(declaration.sheet)) ?? '');
  const sources = sheet
    ? check.themes.sourceAt(sheet)
    : [...check.themes.templateOf(page).sources, ...partsShownOn(page, check.siteWide).flatMap(sourcesOf)];
  for (const source of sources) {
    const found = valueIn(source.text, declaration, scheme);
    if (!found) continue;
    const repair: Fault['repair'] = { find: found.value, replace: readable };
    return { fault: { ...fault, repair }, place: placeAt(source, found.offset) };
  }
  const hint = `Change ${declaration.property} of "${declaration.selector}" to ${readable}, in the source of the stylesheet.`;
  const place: Place = sheet ? { file: sheet.slice(1) } : check.locator.placeOf(fault, page);
  return { fault: { ...fault, hint, repair: undefined }, place };
}

/** Judges one page of each template as a browser draws it. Returns why that was not done. */
export async function checkInBrowser(
  check: RenderedCheck,
  samples: Sample[],
  browserPath: string | undefined,
  call: Call,
): Promise<string[]> {
  const { view, findings, locator } = check;
  const pages = new Map<Subject, CheckedPage>(
    samples
      .slice(0, MOST_TEMPLATES)
      .map(({ page, html }) => [
        { url: view.base + page.summary.url, html, serve: (url: URL) => view.serve(url) },
        page,
      ]),
  );
  let found: BrowserFault[];
  try {
    found = await browserFaults([...pages.keys()], browserPath, call);
  } catch (error) {
    call.signal.throwIfAborted();
    // A page's own scripts can break the run in any way, and the other findings still hold.
    return [
      `a11y/axe did not run, and a11y/color-contrast read no stylesheet. ${messageOf(error).split('\n', 1)[0]}`,
    ];
  }
  for (const one of found) {
    const page = pages.get(one.subject)!;
    const { fault, place } = atDeclaration(one, page, check) ?? {
      fault: one.fault,
      place: locator.placeOf(one.fault, page),
    };
    findings.add(fault, place, page.summary.url);
  }
  return samples.length > MOST_TEMPLATES ? [`The browser saw the first ${MOST_TEMPLATES} templates.`] : [];
}
