/** The names that Automad's engine knows. */

const CONSENT_FIELDS = [
  ['Accept', 'Decline', 'Revoke', 'Text', 'Tooltip', 'PlaceholderText'],
  ['PlaceholderColorBackground', 'PlaceholderColorText'],
  ['', 'ButtonPrimary', 'ButtonSecondary'].flatMap((part) =>
    ['Background', 'Border', 'Text'].map((color) => `${part}Color${color}`),
  ),
].flat();

/** Fields with controls of their own in the dashboard, which are never a theme's. */
export const RESERVED_FIELDS: ReadonlySet<string> = new Set(
  [
    ['title', 'url', 'slug', 'date', 'tags', 'hidden', 'private', 'theme', 'template', 'sitename', 'lang'],
    ['metaTitle', 'metaDescription', 'openGraphImage', 'openGraphTitle', 'syntaxTheme', 'customCSS'],
    ['customHTMLHead', 'customHTMLBodyEnd', 'customJSHead', 'customJSBodyEnd'],
    ['customOpenGraphImageColorBackground', 'customOpenGraphImageColorText'],
    CONSENT_FIELDS.map((name) => `customConsent${name}`),
  ].flat(),
);

export const RUNTIME_VARIABLES: ReadonlySet<string> = new Set(
  [
    ['basename', 'created', 'current', 'currentPath', 'index', 'lang', 'lastModified', 'lastPublished'],
    ['level', 'origUrl', 'parent', 'path', 'publicationState', 'now', 'automadVersion'],
    ['i', 'tag', 'filter', 'filelistCount', 'pagelistCount', 'pagelistDisplayCount', 'paginationCount'],
    ['searchResultsContext', 'searchResultsCount'],
    ['file', 'caption', 'width', 'height', 'fileResized', 'widthResized', 'heightResized'],
  ]
    .flat()
    .map((name) => `:${name}`),
);

export const PIPE_FUNCTIONS: readonly string[] = [
  ['def', 'dateFormat', 'escape', 'findFirstImage', 'findFirstParagraph', 'markdown', 'match', 'replace'],
  ['sanitize', 'shorten', 'slug', 'stripEnd', 'stripStart', 'stripTags'],
  ['ceil', 'floor', 'round', 'strlen', 'strtolower', 'strtoupper', 'ucwords'],
].flat();

const NAV_OPTIONS = ['homepage', 'excludeHidden', 'class', 'active'];
const PAGELIST_OPTIONS = [
  ['type', 'context', 'sort', 'filter', 'search', 'template', 'match', 'limit', 'offset', 'page'],
  ['excludeHidden', 'excludeCurrent', 'currentLanguageOnly'],
].flat();
export const IMAGE_OPTIONS: readonly string[] = ['width', 'height', 'crop'];

export interface ToolboxFunction {
  name: string;
  /** Absent when it takes any. */
  options?: readonly string[];
}

export const TOOLBOX: readonly ToolboxFunction[] = [
  { name: 'newPagelist', options: PAGELIST_OPTIONS },
  { name: 'pagelist', options: PAGELIST_OPTIONS },
  { name: 'filelist', options: ['glob', 'sort'] },
  { name: 'img', options: ['file', 'class', ...IMAGE_OPTIONS] },
  { name: 'nav', options: ['context', ...NAV_OPTIONS] },
  { name: 'navTop', options: NAV_OPTIONS },
  { name: 'navChildren', options: NAV_OPTIONS },
  { name: 'navSiblings', options: NAV_OPTIONS },
  { name: 'navTree', options: ['all', 'context', 'rootLevel', 'excludeHidden', 'class', 'active'] },
  { name: 'breadcrumbs', options: ['class', 'excludeHidden'] },
  { name: 'redirect', options: ['url', 'code'] },
  { name: 'queryStringMerge' },
  { name: 'set' },
];

/** Toolbox names ignore letter case, as PHP's methods do. */
export function toolboxFunction(name: string): ToolboxFunction | undefined {
  const lower = name.toLowerCase();
  return TOOLBOX.find((known) => known.name.toLowerCase() === lower);
}
