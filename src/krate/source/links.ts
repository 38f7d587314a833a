import { type Literal, literalsOf } from './literals.js';
import { frontmatterOf, MARKDOWN_FILE, withoutCode } from './markdown.js';
import { SCRIPT_FILE } from './syntax.js';

const OTHER_FILE = /\.(css|html?|json|webmanifest|ya?ml|toml|xml|txt)$|(^|\/)_(redirects|headers)$/i;
const NEVER_LINKS = /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|[jt]sconfig[^/]*\.json)$/;
const LINK_KEY = /^(href|src|poster|action)$/;

const ADDRESS = String.raw`(?:https?:\/)?\/`;
const ATTRIBUTE = /\b(?<key>href|src|poster|action)=\{?\\?(["'`])(?<link>[^"'`\\\n]+)\\?\2/dgi;
const BARE_ATTRIBUTE = /(?<=\s)(?<key>href|src|poster|action)=(?<link>\/[^\s"'`<>]*)/dg;
const QUOTED = new RegExp(String.raw`(["'\`])(?<link>${ADDRESS}[^"'\`\n]*)\1`, 'dg');
const UNQUOTED = new RegExp(
  String.raw`(?<=^|[:\-[,] |url\(|\[)(?<link>${ADDRESS}[^\s"'(),\]]*)(?=[ \t\r]*$|[),\]]| #)`,
  'dgm',
);
const FULL_URL = /(?<link>https?:\/\/[^\s"'`<>()[\]]*[\w/])/dg;
const CANDIDATE_OF_SRCSET = /(?<=["',] ?)(?<link>\/[^\s"',]+)(?= \d[\d.]*[wx]\b)/dg;
const INLINE_LINK = /\]\(\s*(?:<(?<link>[^<>\n]+)>|(?<bare>(?:[^\s()]|\([^\s()]*\))+))/dg;
const DEFINITION =
  /^(?: {0,3}>)* {0,3}\[(?!\^)[^\]\n]+\]:[ \t]*(?:\r?\n[ \t]+)?<?(?<link>[^\s>]+)>?(?=[ \t\r]*$|[ \t]+["'(])/dgm;
/** What a script may hold as a link. It is found without parsing, so it may stand in a comment. */
const IN_SCRIPT =
  /["'`},=] ?((?:https?:\/)?\/(?!>)[^"'`\s>]*)|\b(?:href|src)\s*[=:]\s*\{?["'`](\.[^"'`\s]*)/g;

export function canLink(path: string): boolean {
  return (
    SCRIPT_FILE.test(path) || MARKDOWN_FILE.test(path) || (OTHER_FILE.test(path) && !NEVER_LINKS.test(path))
  );
}

/** True where the syntax says that this is a link. Any other text only may be one. */
export function isCertainLink({ keys }: Literal): boolean {
  return LINK_KEY.test(keys[0] ?? '');
}

function found(text: string, pattern: RegExp, key?: string, offset: number = 0): Literal[] {
  return [...text.matchAll(pattern)].map(({ indices, groups }) => {
    const [start, end] = indices!.groups!['link'] ?? indices!.groups!['bare']!;
    const keys = [groups!['key']?.toLowerCase() ?? key ?? ''];
    return { value: text.slice(start, end), start: start + offset, end: end + offset, keys };
  });
}

function inMarkup(text: string, offset?: number): Literal[] {
  return [ATTRIBUTE, BARE_ATTRIBUTE, CANDIDATE_OF_SRCSET].flatMap((pattern) =>
    found(text, pattern, 'src', offset),
  );
}

function inData(text: string): Literal[] {
  return [...inMarkup(text), ...[QUOTED, UNQUOTED, FULL_URL].flatMap((pattern) => found(text, pattern))];
}

function inMarkdown(path: string, text: string): Literal[] {
  const prose = withoutCode(text);
  return [
    ...found(prose, INLINE_LINK, 'href'),
    ...found(prose, DEFINITION, 'href'),
    ...inMarkup(prose),
    ...inData(frontmatterOf(text)),
    ...found(prose, FULL_URL),
    // In running text, a path in quotes is only talked about.
    ...(path.endsWith('.mdx') ? found(prose, QUOTED) : []).filter(({ start }) =>
      /(=|[=:[,{] ?)["'`]$/.test(prose.slice(Math.max(0, start - 3), start)),
    ),
  ];
}

function inScript(path: string, text: string): Literal[] {
  const literals = literalsOf(path, text);
  if (!literals) return inData(text);
  return literals.flatMap((literal) =>
    /[<\s]/.test(literal.value) && /=|\d[wx]\b/.test(literal.value)
      ? inMarkup(text.slice(literal.start - 1, literal.end), literal.start - 1)
      : literal,
  );
}

/**
 * The texts of a file that may be links, in order. A script is parsed only if a quick look finds one that
 * is `ofInterest`.
 */
export function linksIn(path: string, text: string, ofInterest: (link: string) => boolean): Literal[] {
  const isScript = SCRIPT_FILE.test(path);
  if (isScript && ![...text.matchAll(IN_SCRIPT)].some((match) => ofInterest(match[1] ?? match[2]!)))
    return [];
  const links = isScript
    ? inScript(path, text)
    : MARKDOWN_FILE.test(path)
      ? inMarkdown(path, text)
      : inData(text);
  // Two patterns may find the same link, and the first knows it best.
  return links.sort((a, b) => a.start - b.start).filter(({ start }, at) => start !== links[at - 1]?.start);
}
