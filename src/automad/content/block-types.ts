import { isRecord } from '../../common/records.js';
import { EMBED_SERVICES } from './embeds.js';

/**
 * What a value is to a reader. `html` is inline HTML, or lists and rows of it; `attribute` is text printed
 * into an attribute; `code` is text that Automad escapes; `markup` is Markdown or HTML that it prints as is.
 * `snippet` is template source, `template` a file below packages/, `context` the URL of a page whose children are
 * listed, `files` patterns with commas between them, and `style` a section's styles.
 */
export type Role =
  | 'html'
  | 'attribute'
  | 'code'
  | 'markup'
  | 'snippet'
  | 'link'
  | 'image'
  | 'file'
  | 'files'
  | 'context'
  | 'component'
  | 'template'
  | 'style';

export interface KeyRule {
  accepts: (value: unknown) => boolean;
  expects: string;
  /** The editor's default, except that its buttons open a new tab. */
  fallback?: unknown;
  required?: boolean;
  role?: Role;
  /** Whether a marker always shows it. Any other key is a setting, which shows when it is not the default. */
  shown?: boolean;
  /** The key that it follows from. The marker shows it only when that is empty. */
  shownWithout?: string;
  /** The key without which it has no effect. */
  partOf?: string;
  /** What Automad takes it to be when it is left out, if that is not the fallback. */
  whenAbsent?: unknown;
  /** For a map, the keys that Automad is known to use. */
  keys?: BlockRules;
}

export type BlockRules = Record<string, KeyRule>;

const isText = (value: unknown): value is string => typeof value === 'string';
const isListOf = (value: unknown, test: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.every(test);

/** PHP stores an empty map as an empty list. */
export function isMap(value: unknown): boolean {
  return isRecord(value) || (Array.isArray(value) && value.length === 0);
}

function isItemList(value: unknown): boolean {
  return isListOf(
    value,
    (item) => isRecord(item) && isText(item['content']) && isItemList(item['items'] ?? []),
  );
}

function isTable(value: unknown): boolean {
  return (
    Array.isArray(value) && value.every((row) => isListOf(row, isText) && row.length === value[0].length)
  );
}

const text = (fallback?: string): KeyRule => ({ accepts: isText, expects: 'a string', fallback });
const shown = (rule: KeyRule): KeyRule => ({ ...rule, shown: true });
const content = (role: Role): KeyRule => shown({ ...text(''), role });
const required = (rule: KeyRule): KeyRule => shown({ ...rule, required: true });
const map: KeyRule = { accepts: isMap, expects: 'an object', fallback: {} };
const html = content('html');
const templateFile: KeyRule = { ...text(''), role: 'template' };
const flag = (fallback: boolean): KeyRule => ({
  accepts: (value) => typeof value === 'boolean' || value === 0 || value === 1,
  expects: 'true or false',
  fallback,
});
const number = (fallback?: number): KeyRule => ({
  accepts: (value) => (typeof value === 'number' || isText(value)) && /^\d+(\.\d+)?$/.test(String(value)),
  expects: 'a number, 0 or more',
  fallback,
});
/** The first option is the default. */
const oneOf = (options: string): KeyRule => ({
  accepts: (value) => (isText(value) || typeof value === 'number') && options.split(' ').includes(`${value}`),
  expects: `one of ${options.replaceAll(' ', ', ')}`,
  fallback: options.split(' ')[0],
});
/** Automad prints these into an attribute as they are. */
const css = (fallback?: string): KeyRule => ({
  accepts: (value) => isText(value) && !value.includes('"'),
  expects: 'a string without quotation marks, such as 2rem or #fff',
  fallback,
});
const cssKeys = (names: string): BlockRules =>
  Object.fromEntries(names.split(' ').map((name) => [name, css()]));
const word: KeyRule = { ...css(), expects: 'a string without quotation marks' };
const sectionStyle: KeyRule = {
  ...map,
  role: 'style',
  keys: {
    card: flag(false),
    shadow: flag(false),
    overflowHidden: flag(false),
    matchRowHeight: flag(false),
    backgroundImage: word,
    backgroundBlendMode: css('normal'),
    ...cssKeys(
      'color backgroundColor borderColor borderWidth borderRadius borderStyle paddingTop paddingBottom',
    ),
  },
};
const button = (name: string): BlockRules => ({
  [`${name}Link`]: content('link'),
  [`${name}Style`]: {
    ...map,
    partOf: `${name}Text`,
    keys: cssKeys(
      'color background borderColor hoverColor hoverBackground hoverBorderColor borderWidth borderRadius paddingHorizontal paddingVertical',
    ),
  },
  [`${name}OpenInNewTab`]: { ...flag(false), partOf: `${name}Text`, whenAbsent: true },
});
const images = required({
  accepts: (value) => isListOf(value, isText),
  expects: 'a list of image paths',
  role: 'image',
});
const nested: KeyRule = {
  accepts: (value) => (isRecord(value) ? Array.isArray(value['blocks']) : isMap(value)),
  expects: '{blocks: [...]}',
  fallback: { blocks: [] },
};
export const MAIL_TEXTS: string[] =
  'labelAddress labelSubject labelBody labelSend errorAddress errorSubject errorBody error success'.split(
    ' ',
  );

const BLOCK_TYPES: Record<string, BlockRules> = {
  paragraph: { text: required(html), large: flag(false) },
  header: { text: required(html), level: shown({ ...oneOf('1 2 3 4 5 6'), fallback: 2 }) },
  nestedList: {
    style: shown(oneOf('unordered ordered')),
    items: required({ accepts: isItemList, expects: 'a list of {content, items}', role: 'html' }),
  },
  table: {
    withHeadings: shown(flag(false)),
    content: required({ accepts: isTable, expects: 'equally long rows of strings', role: 'html' }),
  },
  quote: { text: required(html), caption: html },
  callout: { title: html, text: required(html) },
  code: { code: required(content('code')), language: shown(text('none')), lineNumbers: flag(false) },
  raw: { code: required(content('markup')) },
  teX: { code: required(text()) },
  delimiter: {},
  image: {
    url: required(content('image')),
    alt: content('attribute'),
    caption: html,
    link: content('link'),
    openInNewTab: { ...flag(false), partOf: 'link' },
    breakpoints: { ...map, fallback: undefined },
    focalPoint: { ...map, fallback: undefined },
  },
  video: {
    url: required(content('file')),
    caption: html,
    autoplay: flag(false),
    loop: flag(false),
    muted: flag(false),
    controls: { ...flag(true), whenAbsent: false },
  },
  gallery: {
    files: images,
    layout: oneOf('columns rows grid'),
    columnWidthPx: number(250),
    rowHeightPx: number(250),
    gapPx: number(5),
    fillRectangle: flag(false),
  },
  imageSlideshow: {
    files: images,
    imageWidthPx: number(1200),
    imageHeightPx: number(780),
    gapPx: number(0),
    slidesPerView: number(1),
    loop: flag(true),
    autoplay: flag(false),
    delay: number(3000),
    effect: oneOf('slide fade flip'),
    hideControls: flag(false),
    breakpoints: map,
  },
  buttons: {
    primaryText: required(html),
    ...button('primary'),
    secondaryText: html,
    ...button('secondary'),
    justify: oneOf('start center end'),
    gap: css('1rem'),
  },
  embed: {
    source: shown(text()),
    service: { ...oneOf(EMBED_SERVICES.join(' ')), fallback: undefined, shownWithout: 'source' },
    embed: { ...text(), role: 'link', shownWithout: 'source' },
    width: { ...number(), shownWithout: 'source' },
    height: { ...number(), shownWithout: 'source' },
    caption: html,
  },
  tableOfContents: { type: oneOf('ordered unordered') },
  pagelist: {
    type: shown(oneOf('all children related siblings')),
    context: content('context'),
    filter: shown(text('')),
    template: shown(text('')),
    matchUrl: shown(text('')),
    sortField: text(':index'),
    sortOrder: oneOf('asc desc'),
    limit: number(10),
    offset: number(0),
    excludeHidden: flag(true),
    excludeCurrent: flag(false),
    file: templateFile,
  },
  filelist: {
    glob: { ...content('files'), fallback: '*.*' },
    sortOrder: oneOf('asc desc'),
    file: templateFile,
  },
  snippet: { snippet: content('snippet'), file: shown(templateFile) },
  mail: { to: required(text()), ...Object.fromEntries(MAIL_TEXTS.map((key) => [key, html])) },
  component: { id: required({ ...text(), role: 'component' }) },
  layoutSection: {
    content: nested,
    style: sectionStyle,
    justify: oneOf('start center end space-between space-evenly fill-row'),
    align: oneOf('start center end stretch'),
    gap: css(''),
    minBlockWidth: css(''),
  },
  collapsibleSection: {
    title: html,
    content: nested,
    collapsed: flag(false),
    group: { ...word, fallback: '' },
  },
};

/** What every block has beside its data. */
export const TUNES: BlockRules = {
  id: word,
  className: word,
  spacing: { ...map, keys: cssKeys('top right bottom left') },
  layout: {
    ...map,
    keys: { width: { ...oneOf('1/4 1/3 1/2 2/3 3/4 1/1'), fallback: undefined }, stretched: flag(false) },
  },
};

export const BLOCK_TYPE_NAMES: string[] = Object.keys(BLOCK_TYPES);

/** Undefined for a type that Automad does not have. Version 1's `section` still renders. */
export function rulesOf(type: string): BlockRules | undefined {
  const name = type === 'section' ? 'layoutSection' : type;
  return Object.hasOwn(BLOCK_TYPES, name) ? BLOCK_TYPES[name] : undefined;
}

export function roleOf(type: string, key: string): Role | undefined {
  return rulesOf(type)?.[key]?.role;
}

/** Maps each string of a value: the value itself, the cells of a table, or the items of a list. */
export function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (isText(value)) return change(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => mapStrings(item, change));
    return items.every((item, at) => item === value[at]) ? value : items;
  }
  if (!isRecord(value)) return value;
  const changed = ['content', 'items']
    .map((key) => [key, mapStrings(value[key], change)] as const)
    .filter(([key, item]) => item !== value[key]);
  return changed.length === 0 ? value : { ...value, ...Object.fromEntries(changed) };
}

export function stringsOf(value: unknown): string[] {
  const strings: string[] = [];
  mapStrings(value, (string) => (strings.push(string), string));
  return strings;
}
