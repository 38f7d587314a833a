import * as z from 'zod';
import type { FileChanges, FileStep } from '../../changes/file-steps.js';
import type { AtomicPlan } from '../../changes/plan.js';
import { firstFew, pageOf, REPLY_CHARACTERS, type Slice } from '../../common/paging.js';
import type { Consequences } from '../gates/gates.js';

export interface Window {
  offset?: number;
  limit?: number;
}

const offset = z.number().int().min(0).optional();
const limit = z.number().int().min(1).optional();

export function windowArguments(unit: string): { offset: typeof offset; limit: typeof limit } {
  return {
    offset: offset.describe('"next" of the last reply'),
    limit: limit.describe(`Most ${unit} to return`),
  };
}

/** One page of a list whose rows are costly to make: only those of the page are made. */
export async function pageOfRows<Item, Row>(
  all: Item[],
  { offset: start = 0, limit: count }: Window,
  rowOf: (item: Item) => Row | Promise<Row>,
): Promise<Slice<Row>> {
  const rows: Row[] = [];
  let size = 0;
  for (const item of all.slice(start, count && start + count)) {
    rows.push(await rowOf(item));
    if (count === undefined && (size += JSON.stringify(rows.at(-1)).length) > REPLY_CHARACTERS) break;
  }
  const { items } = pageOf(rows, 0, count);
  const end = start + items.length;
  return { total: all.length, items, next: end < all.length ? end : undefined };
}

/** A stretch of a text, never ending within a character. */
export function stretchOf(
  text: string,
  { offset: start = 0, limit: length = REPLY_CHARACTERS }: Window,
): { text: string; next?: number } {
  const end = start + length + Number(/[\uD800-\uDBFF]/.test(text.charAt(start + length - 1)));
  return { text: text.slice(start, end), next: end < text.length ? end : undefined };
}

/** How a reply says that it holds only a part. */
export interface Shortened {
  truncated?: true;
  next?: number;
  omitted?: string;
}

/** Several forms of one file. The first is paged if it is text; the others come whole, while there is room. */
export function fitted<Forms extends Record<string, string | object | undefined>>(
  forms: Forms,
  window: Window,
): Partial<Forms> & Shortened {
  const reply: Partial<Forms> & Shortened = {};
  const omitted: string[] = [];
  let [room, total] = [window.limit ?? REPLY_CHARACTERS, 0];
  for (const [index, [name, form]] of Object.entries(forms)
    .filter(([, it]) => it !== undefined)
    .entries()) {
    const { length } = typeof form === 'string' ? form : JSON.stringify(form);
    total += length;
    if (index === 0 && typeof form === 'string') {
      const { text, next } = stretchOf(form, window);
      Object.assign(reply, { [name]: text }, next && { truncated: true, next });
    } else if (length <= room) {
      Object.assign(reply, { [name]: form });
    } else {
      omitted.push(name);
      continue;
    }
    room -= length;
  }
  if (omitted.length === 0) return reply;
  return { ...reply, omitted: `${omitted.join(', ')}: too long. Pass limit: ${total} for all of it.` };
}

export interface FileFacts {
  path: string;
}

export interface FileReply extends Consequences {
  ok: true;
  summary: string;
}

/** `Outcome` is what only the reply can tell. */
export type FilePlan<Facts extends object = FileFacts, Outcome extends object = object> = AtomicPlan<
  FileStep,
  FileReply & Facts & Outcome,
  Consequences & Facts
>;

/** The plan of a file change. `facts` appear in the dry run and in the reply alike. */
export function filePlan<Facts extends object>(
  changes: FileChanges,
  summary: string,
  facts: Facts,
): FilePlan<Facts> {
  const preview = { ...facts, warnings: firstFew([...new Set(changes.warnings)]) };
  return {
    summary,
    target: (facts as Partial<FileFacts>).path ?? '.',
    steps: changes.steps,
    preview,
    reply: () => ({ ok: true, summary, ...preview }),
  };
}
