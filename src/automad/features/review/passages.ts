import { hashOf } from '../../../common/hash.js';
import {
  type BlockEntry,
  blockTree,
  dataOf,
  flatten,
  isSection,
  typeOf,
  withChildren,
} from '../../content/blocks.js';
import { mapBlockTexts } from '../../content/document-texts.js';
import type { ContentContext } from '../../content/escaping.js';
import { referencesInField } from '../../content/references/references.js';
import { visibleText } from '../../content/visible-text.js';
import { showBlocks } from '../../content/write-markdown.js';
import { componentsIn, contentOf, type Fields, textOf } from '../../model/document.js';
import { holdsBlocks, holdsProse, kindOfField } from '../../model/field-kinds.js';

const LABELS: Record<string, string> = {
  header: 'Heading',
  nestedList: 'List',
  raw: 'Custom HTML',
  teX: 'Formula',
  delimiter: 'Dividing line',
  imageSlideshow: 'Slideshow',
  pagelist: 'List of pages',
  filelist: 'List of files',
  snippet: 'Template code',
  mail: 'Contact form',
  component: 'Reused section',
  layoutSection: 'Layout',
  collapsibleSection: 'Fold-out section',
  hidden: 'Left out of menus',
  template: 'Page layout',
  theme: 'Design',
  sitename: 'Name of the site',
  url: 'Sends visitors to',
  metaTitle: 'Title for search engines',
  metaDescription: 'Description for search engines',
};
/** The review tells of these in its own words. */
const TOLD_ELSEWHERE = ['slug', 'private'];
const TIME_STAMP = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.+Z-]*$/;
/** What tells these blocks apart is no text for visitors. */
const TELLING_KEYS: Record<string, string> = { mail: 'to', snippet: 'snippet', teX: 'code', embed: 'source' };

/** A block, or a field that holds none: the unit in which content is compared. */
export interface Passage {
  /** Equal for passages that are the same in every way. */
  key: string;
  /** The field or the component. */
  part: string;
  label: string;
  /** What a visitor reads. */
  text: string;
  /** The links and files that it points at. */
  targets: string[];
  /** Absent for what Markdown cannot show. */
  markdown(): string | undefined;
}

/** A name such as "imageTeaser" or "+main" as "Image teaser" or "Main". */
export function inWords(name: string): string {
  const words = name
    .replace(/^\+|^(?:text|checkbox|select)(?=[A-Z])/, '')
    .replace(/(?<=[a-z])[A-Z](?![A-Z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/(?<=[a-z])(?=[A-Z])|[-_]+/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function labelOf(name: string): string {
  return Object.hasOwn(LABELS, name) ? LABELS[name]! : inWords(name);
}

function targetsOf(field: string, value: unknown): string[] {
  return referencesInField(field, value).flatMap(({ kind, target }) => (kind === 'component' ? [] : target));
}

function blockPassage(part: string, entry: BlockEntry, context: ContentContext): Passage {
  const type = typeOf(entry.block);
  const block = isSection(type) ? withChildren(entry.block, []) : entry.block;
  const alone = { block, handle: entry.handle };
  const texts: string[] = [];
  mapBlockTexts(part, [alone], context, (text) => (texts.push(visibleText(text).trim()), text.source));
  texts.unshift(textOf(dataOf(block)[TELLING_KEYS[type] ?? '']));
  return {
    key: hashOf([part, { ...(block as object), id: null }]),
    part,
    label: labelOf(type),
    text: texts.filter(Boolean).join(' · '),
    targets: targetsOf('+', { blocks: [block] }),
    markdown() {
      const [shown] = showBlocks([alone], context);
      if (type === 'layoutSection') return '';
      return shown?.parsed && type !== 'raw' ? shown.markdown : undefined;
    },
  };
}

function fieldPassage(name: string, value: unknown): Passage {
  const source = value === true ? 'Yes' : textOf(value).replace(TIME_STAMP, '$1 $2') || JSON.stringify(value);
  const isProse = holdsProse(name, source);
  const markdown = { title: `# ${source}`, markdown: source, image: `![](<${source}>)` }[
    kindOfField(name) as string
  ];
  return {
    key: hashOf([name, value]),
    part: name,
    label: labelOf(name),
    text: isProse ? visibleText({ source, role: 'markup', escaping: 'once' }) : source,
    targets: isProse ? targetsOf(name, value) : [],
    markdown: () => markdown,
  };
}

/** The title first, then the short fields, then the blocks. The order does not depend on how they are stored. */
export function passagesOf(fields: Fields, context: ContentContext): Passage[] {
  const inBlocks = (part: string, value: unknown): Passage[] =>
    flatten(blockTree(value)).map((entry) => blockPassage(part, entry, context));
  const rank = (name: string): string => (name === 'title' ? '' : `${holdsBlocks(name) ? 2 : 1}${name}`);
  return Object.entries(contentOf(fields))
    .filter(([name]) => !TOLD_ELSEWHERE.includes(name))
    .sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1))
    .flatMap(([name, value]) => {
      if (name === 'components')
        return componentsIn(fields).flatMap((one) => inBlocks(`+${textOf(one['name'] || one['id'])}`, one));
      return holdsBlocks(name) ? inBlocks(name, value) : fieldPassage(name, value);
    });
}
