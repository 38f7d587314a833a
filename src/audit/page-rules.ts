import { accessibilityFaults, described } from './accessibility.js';
import type { Outline } from './outline.js';
import { type Fault, type Repair, todo } from './rules.js';

const LONGEST = { title: 60, description: 160 };

export type About = keyof typeof LONGEST;

export function headTexts(outline: Outline): [About, string][] {
  return [
    ['title', outline.title ?? ''],
    ['description', outline.meta.get('description')?.attributes['content']?.trim() ?? ''],
  ];
}

export function headTextFault(about: About, text: string): Fault | undefined {
  const rule = `seo/${about}` as const;
  const { length } = Array.from(text.normalize());
  if (length === 0) return { rule, about, message: `The page has no ${about}.` };
  if (length <= LONGEST[about]) return undefined;
  return { rule, about, text, message: `The ${about} is over ${LONGEST[about]} characters long.` };
}

function inHead(tag: string): Repair {
  return { find: '</head>', replace: `${tag}</head>` };
}

function* headFaults(outline: Outline): Generator<Fault> {
  const { elements, meta } = outline;
  for (const [about, text] of headTexts(outline)) {
    const fault = headTextFault(about, text);
    if (fault) yield fault;
  }
  const hasCanonical = elements.some(
    ({ name, attributes }) =>
      name === 'link' && /\bcanonical\b/i.test(attributes['rel'] ?? '') && attributes['href'],
  );
  if (!hasCanonical)
    yield {
      rule: 'seo/canonical',
      message: 'The page has no canonical link.',
      repair: inHead(`<link rel="canonical" href="${todo('the full URL')}">`),
    };
  const root = elements.find(({ name }) => name === 'html');
  if (!root?.attributes['lang']?.trim())
    yield {
      rule: 'seo/lang',
      message: 'The page names no language.',
      element: root,
      repair: { attributes: { lang: todo('the language, such as en') } },
    };
  for (const property of ['og:title', 'og:type', 'og:url']) {
    if (!meta.get(property)?.attributes['content'])
      yield {
        rule: 'seo/og',
        message: `The page has no ${property}.`,
        repair: inHead(`<meta property="${property}" content="${todo(property)}">`),
      };
  }
  const element = meta.get('og:image');
  if (!/^https?:\/\//i.test(element?.attributes['content'] ?? '')) {
    const message = element ? 'og:image is not a full URL.' : 'The page has no og:image.';
    const content = todo('the full URL of an image');
    const repair = element
      ? { attributes: { content } }
      : inHead(`<meta property="og:image" content="${content}">`);
    yield { rule: 'seo/og-image', message, element, repair };
  }
}

/** What can be told from one page alone, links aside. */
export function* pageFaults(outline: Outline): Generator<Fault> {
  yield* accessibilityFaults(outline);
  yield* headFaults(outline);
  for (const element of outline.elements) {
    const { name, attributes } = element;
    if (name !== 'img' && name !== 'am-img-loader') continue;
    if ((attributes['width'] && attributes['height']) || 'data-krate-no-dims' in attributes) continue;
    yield {
      rule: 'perf/image-dims',
      message: `${described(element)} lacks width or height.`,
      element,
      repair: { attributes: { width: todo('width in pixels'), height: todo('height in pixels') } },
    };
  }
}
