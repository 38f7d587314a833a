import { didYouMean } from '../../common/near-matches.js';
import { isRecord } from '../../common/records.js';
import { has, lacks } from '../model/releases.js';
import {
  BLOCK_TYPE_NAMES,
  type BlockRules,
  isMap,
  MAIL_TEXTS,
  rulesOf,
  stringsOf,
  TUNES,
} from './block-types.js';
import { dataOf, typeOf, walkBlocks } from './blocks.js';
import { EMBED_SERVICES, embedAt } from './embeds.js';
import type { ContentContext } from './escaping.js';

export interface Problem {
  message: string;
  /** True when Automad answers with an error or its search fails; otherwise the block only looks wrong. */
  fatal: boolean;
  /** Refused in what a caller sends, though the dashboard itself stores the like. */
  onlyInInput?: boolean;
}

export interface BlockProblem extends Problem {
  /** What `block_id` takes. */
  blockId: string;
}

/** What other editors call these types. */
const OTHER_NAMES = new Map([
  ['list', 'nestedList'],
  ['lists', 'nestedList'],
  ['heading', 'header'],
  ['text', 'paragraph'],
  ['html', 'raw'],
  ['slider', 'imageSlideshow'],
  ['toc', 'tableOfContents'],
]);
const RENDER_WITHOUT_TUNES = new Set(['header', 'snippet']);

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

export function isRemote(url: string): boolean {
  return url.includes('://') || url.startsWith('//');
}

/**
 * Whether an image block is sure to show it. Automad downloads a remote image as it renders, and fails on what it
 * may get. It takes a local name as written, whereas a browser decodes it, and masks an "@" as if in a mail address.
 */
export function fitsImageBlock(url: string, context: ContentContext): boolean {
  return !isRemote(url) && !/%[\da-f]{2}|@/i.test(url) && isResizable(url, context);
}

/** Automad resizes the files of image blocks, and fails on other types. Older releases also fail on names beyond plain ASCII. */
export function isResizable(url: string, { version }: ContentContext): boolean {
  if (url.includes('://')) return !/\.(svg|avif)([?#]|$)/i.test(url);
  return has(version, 'literalImageNames')
    ? /\.(jpe?g|png|gif|webp)$/i.test(url)
    : /^[\w./-]+\.(jpe?g|png|gif|webp)(\?\d+x\d+)?$/i.test(url);
}

function imageProblem(type: string, url: string, context: ContentContext): Problem | undefined {
  const cannot = `${type} cannot show "${url.slice(0, 80)}"`;
  if (isResizable(url, context)) {
    const message = `${cannot} safely: Automad downloads a remote image, and can fail on it. Copy it with media.import, or write it in Markdown as ![alt](url).`;
    return isRemote(url) ? { message, fatal: false, onlyInInput: true } : undefined;
  }
  const takesAnyName = has(context.version, 'literalImageNames');
  if (takesAnyName && /\?\d+x\d+$/.test(url))
    return {
      message: `${cannot}: this Automad takes the size for part of the name. Leave it out.`,
      fatal: false,
    };
  const rest = takesAnyName ? '. Write' : ' with plain ASCII names. Rename the file, or write';
  return {
    message: `${cannot}: Automad fails on anything but jpg, png, gif and webp files${rest} it in Markdown as ![alt](file).`,
    fatal: true,
  };
}

function failsWhenAbsent(type: string, { version }: ContentContext): boolean {
  if (type === 'raw') return lacks(version, 'optionalRawCode');
  if (type === 'mail') return lacks(version, 'optionalMailTexts');
  return type === 'video' || type === 'component';
}

function mailProblems(data: Record<string, unknown>, { version }: ContentContext): Problem[] {
  const missing = MAIL_TEXTS.filter((key) => data[key] === undefined || data[key] === null);
  const { to } = data;
  if (typeof to === 'string' && to.trim() && !/^\S+@\S/.test(to.replace(/^[^<@]*</, '').trim()))
    return [{ message: 'mail needs an e-mail address in data.to.', fatal: false }];
  if (missing.length === 0 || !lacks(version, 'optionalMailTexts')) return [];
  const message = `mail needs data.${missing.join(', ')} for this Automad's search; "" gives the default text.`;
  return [{ message, fatal: true }];
}

function embedProblems(
  { source, service, embed }: Record<string, unknown>,
  { version }: ContentContext,
): Problem[] {
  const isOld = lacks(version, 'embedsFromSource');
  // Older releases show any player that they are given.
  const isShown = isOld ? service && embed && (!source || embedAt(source)) : embedAt(source);
  if (isShown) return [];
  const message =
    isOld && embedAt(source)
      ? 'embed needs data.service and data.embed on this Automad. Edit the block, and they follow from its source.'
      : `embed needs data.source, the address of a video, post or track on one of ${EMBED_SERVICES.join(', ')}${typeof source === 'string' && source ? `, which "${source.slice(0, 80)}" is not` : ''}. For any other, write an <iframe> in Markdown.`;
  return [{ message, fatal: false }];
}

/** For the tunes and for styles, in which the dashboard leaves what is unset as null or "". */
function settingProblems(path: string, values: unknown, rules: BlockRules = {}): string[] {
  return Object.entries(isRecord(values) ? rules : {}).flatMap(([key, { accepts, expects, keys }]) => {
    const value = (values as Record<string, unknown>)[key];
    if (!value) return [];
    return accepts(value)
      ? settingProblems(`${path}.${key}`, value, keys)
      : `${path}.${key} must be ${expects}.`;
  });
}

/** What is wrong with one block, leaving aside the blocks inside it. */
export function blockProblems(block: unknown, context: ContentContext): Problem[] {
  if (!isRecord(block)) return [{ message: 'A block must be {type, data}.', fatal: true }];
  const type = typeOf(block);
  const rules = rulesOf(type);
  if (!rules) {
    const hint =
      didYouMean(OTHER_NAMES.get(type) ?? type, BLOCK_TYPE_NAMES) ||
      ` Use one of ${BLOCK_TYPE_NAMES.join(', ')}.`;
    return [{ message: `There is no block type "${type.slice(0, 60)}".${hint}`, fatal: true }];
  }
  const problems: Problem[] = [];
  const add = (message: string, fatal: boolean): void => void problems.push({ message, fatal });
  if (!isMap(block['data'])) add(`${type} needs "data", an object.`, type !== 'delimiter');
  if (!isMap(block['tunes'])) add(`${type} needs "tunes", an object.`, !RENDER_WITHOUT_TUNES.has(type));
  for (const message of settingProblems('tunes', block['tunes'], TUNES)) add(message, false);

  const data = dataOf(block);
  if (type === 'embed') problems.push(...embedProblems(data, context));
  if (type === 'mail') problems.push(...mailProblems(data, context));
  // The form posts the id of its element, and Automad sends the mail only if that is the block's.
  const anchor = isRecord(block['tunes']) && block['tunes']['id'];
  if (type === 'mail' && anchor && anchor !== block['id'])
    add('A mail block with an anchor sends nothing. Give the anchor to a heading above it.', false);
  for (const [key, rule] of Object.entries(rules)) {
    const value = data[key];
    if (value === undefined || value === null) {
      if (!rule.required && key !== 'level') continue;
      const fatal = failsWhenAbsent(type, context);
      const meansEmpty = !fatal && rule.required && type !== 'mail' && !lacks(context.version, 'leanBlocks');
      problems.push({
        message: `${type} needs data.${key}, ${rule.expects}.`,
        fatal,
        onlyInInput: meansEmpty,
      });
    } else if (!rule.accepts(value)) {
      const isUneven = type === 'table' && Array.isArray(value) && value.every(Array.isArray);
      const fatal = ((rule.role !== undefined && rule.role !== 'style') || key === 'content') && !isUneven;
      if (value !== '' || rule.required) add(`data.${key} of ${type} must be ${rule.expects}.`, fatal);
    } else if (rule.role === 'image') {
      problems.push(...stringsOf(value).flatMap((url) => (url && imageProblem(type, url, context)) || []));
    } else for (const message of settingProblems(`data.${key}`, value, rule.keys)) add(message, false);
  }
  return problems;
}

/** What is wrong with the blocks of a stored field, nested ones included. */
export function fieldProblems(stored: unknown, context: ContentContext): BlockProblem[] {
  if (!isEmpty(stored) && !(isRecord(stored) && Array.isArray(stored['blocks']))) {
    return [{ blockId: '', message: 'The field must be {blocks: [...]}.', fatal: true }];
  }
  return walkBlocks(stored).flatMap(({ block, handle }) =>
    blockProblems(block, context)
      .filter(({ onlyInInput }) => !onlyInInput)
      .map((problem) => ({ blockId: handle, ...problem })),
  );
}

/** A fault that a field already had does not stop a write, but visitors may then not get the change. */
export function remainingFaultNotes(name: string, field: unknown, context: ContentContext): string[] {
  const fault = fieldProblems(field, context).find(({ fatal }) => fatal);
  return fault ? [`Block ${fault.blockId} of ${name} can make the page answer 500: ${fault.message}`] : [];
}
