/**
 * What a field holds. `text` is printed as it is or piped through Markdown, as the theme likes; a `setting` steers
 * how a page is placed or looks, and `internal` is Automad's own.
 */
export type FieldKind =
  | 'blocks'
  | 'components'
  | 'title'
  | 'markdown'
  | 'text'
  | 'html'
  | 'css'
  | 'script'
  | 'link'
  | 'image'
  | 'flag'
  | 'checkbox'
  | 'select'
  | 'date'
  | 'tags'
  | 'setting'
  | 'internal';

export interface Prefix {
  prefix: string;
  kind: FieldKind;
  /** The dashboard's control. Without one, the prefix is only a habit of themes, and gets a text area. */
  control?: string;
}

/** The dashboard goes by a plain prefix, so "colorful" gets a colour picker. */
const PREFIXES: Prefix[] = [
  { prefix: '+', kind: 'blocks', control: 'blocks' },
  { prefix: 'text', kind: 'markdown', control: 'markdown' },
  { prefix: 'checkbox', kind: 'checkbox', control: 'toggle' },
  { prefix: 'select', kind: 'select', control: 'select' },
  { prefix: 'color', kind: 'setting', control: 'color' },
  { prefix: 'date', kind: 'date', control: 'date' },
  { prefix: 'image', kind: 'image', control: 'image' },
  { prefix: 'number', kind: 'setting', control: 'number' },
  { prefix: 'url', kind: 'link', control: 'url' },
  { prefix: 'icon', kind: 'setting' },
  { prefix: 'format', kind: 'setting' },
  { prefix: 'label', kind: 'text' },
  { prefix: 'filter', kind: 'setting' },
];

/** Automad's reserved names, and the names that say more than their prefix. They come first. */
const NAMES: [RegExp, FieldKind][] = [
  [/^:|^tagsOfTranslat/, 'internal'],
  [/^components$/, 'components'],
  [/^title$/, 'title'],
  [/^tags$/, 'tags'],
  [/^(private|hidden)$/, 'flag'],
  [/^(slug|template|theme|lang|locale|syntaxTheme|importKey)$|^sort(?![a-z])|^custom\w*Color/, 'setting'],
  [/^customHTML/, 'html'],
  [/^customCSS/, 'css'],
  [/^customJS/, 'script'],
  [/^openGraphImage$/, 'image'],
  [/^date.*format/i, 'setting'],
  [/^(url|image).*(Alt|Caption|Credit|Label|Text|Title)|^(icon|format|filter)[a-z]/, 'text'],
];

const MOST_KNOWN = 1000;

const ADDRESS =
  /^(?:https?:|mailto:|tel:|\.{0,2}\/|#)\S*$|^[^\s?]+\.(?:jpe?g|png|gif|webp|svg|avif|ico|pdf|mp4|webm)(?:\?\S*)?$/i;

export function prefixOf(name: string): Prefix | undefined {
  return PREFIXES.find(({ prefix }) => name.startsWith(prefix));
}

/** Every page asks for the same few names. */
const knownKinds = new Map<string, FieldKind>();

export function kindOfField(name: string): FieldKind {
  const known = knownKinds.get(name);
  if (known) return known;
  const kind = NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? prefixOf(name)?.kind ?? 'text';
  if (knownKinds.size < MOST_KNOWN) knownKinds.set(name, kind);
  return kind;
}

export function holdsBlocks(name: string): boolean {
  return prefixOf(name)?.kind === 'blocks';
}

/** Themes keep links and files in fields of any name, such as `ctaLink`, which only the value gives away. */
export function holdsAddresses(name: string, value: string): boolean {
  const kind = kindOfField(name);
  if (kind === 'link' || kind === 'image') return true;
  if (prefixOf(name)?.control === 'color' && value.startsWith('#')) return false;
  const isFree = kind === 'text' || kind === 'markdown' || prefixOf(name)?.kind === 'setting';
  return isFree && value.split(/,\s+/).every((part) => ADDRESS.test(part));
}

/** Whether a field's value is words for visitors to read. */
export function holdsProse(name: string, value: string): boolean {
  return ['title', 'markdown', 'text'].includes(kindOfField(name)) && !holdsAddresses(name, value);
}

/** On a translated page, its source's URL. As a link, it follows moves, Automad's own included. */
export const SOURCE_FIELD = 'urlTranslationOf';
/** On a translated page, what was last taken over. Automad's search passes over fields whose names start with "tags". */
export const LEDGER_FIELD = 'tagsOfTranslation';
