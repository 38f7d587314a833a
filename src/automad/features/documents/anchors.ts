import { unescape } from 'node:querystring';
import GithubSlugger from 'github-slugger';
import { firstFew } from '../../../common/paging.js';
import { isRecord } from '../../../common/records.js';
import { type Block, dataOf, idOf, spliceBlocks, typeOf, walkBlocks } from '../../content/blocks.js';
import { mapFields } from '../../content/document-texts.js';
import { mapReferences, targetsIn } from '../../content/references/references.js';
import { visibleText } from '../../content/visible-text.js';
import { type Fields, textOf } from '../../model/document.js';
import { automadSlugOf, freeName } from '../../model/slug.js';

const LONGEST_ID = 100;

function blocksIn(fields: Fields): unknown[] {
  return Object.values(fields).flatMap((value) => walkBlocks(value).map(({ block }) => block));
}

export function tunesOf(block: unknown): Fields {
  return isRecord(block) && isRecord(block['tunes']) ? block['tunes'] : {};
}

/** The id that Automad makes of a heading's words. */
export function headingId(block: unknown): string {
  return automadSlugOf(textOf(dataOf(block)['text']).replace(/<[^<>]*>/g, ''), { longest: LONGEST_ID });
}

function anchorsIn(fields: Fields): Set<string> {
  return new Set(targetsIn(fields, 'link').filter((target) => /^#(?!top$|\/|!)./.test(target)));
}

/**
 * Makes links to headings work that are written as on GitHub, where "What's new?" is #whats-new. A new heading gets
 * that id. A stored one keeps its own, which other pages may use, and the link changes.
 */
export function withWorkingAnchors(stored: Fields, fields: Fields, notes: string[]): Fields {
  const anchors = anchorsIn(fields);
  if (anchors.size === 0) return fields;
  const [oldAnchors, oldBlocks] = [anchorsIn(stored), new Set(blocksIn(stored).map(idOf))];
  const ids = new Set(JSON.stringify(fields).match(/(?<=\s(?:id|name)=(?:\\"|'))[^\\"']+/g));
  const slugger = new GithubSlugger();
  const headings = new Map<string, { block: unknown; id: string }>();
  for (const block of blocksIn(fields)) {
    const source = textOf(dataOf(block)['text']);
    const isHeading = typeOf(block) === 'header';
    const name = textOf(tunesOf(block)['id']) || (isHeading ? headingId(block) : '');
    const id = name && ids.has(name) ? freeName(name, ids, Infinity) : name;
    ids.add(id);
    if (isHeading)
      headings.set(slugger.slug(visibleText({ source, role: 'html', escaping: 'twice' }).trim()), {
        block,
        id,
      });
  }

  const named = new Map<unknown, string>();
  const redirected = new Map<string, string>();
  const dead: string[] = [];
  for (const anchor of anchors) {
    const wanted = unescape(anchor.slice(1));
    if (ids.has(wanted)) continue;
    const { block, id } = headings.get(wanted.toLowerCase()) ?? {};
    const isFree = block && !oldBlocks.has(idOf(block)) && !tunesOf(block)['id'] && !anchors.has(`#${id}`);
    if (isFree && !named.has(block)) named.set(block, wanted);
    else if (oldAnchors.has(anchor)) continue;
    else if (block) redirected.set(anchor, `#${named.get(block) ?? id}`);
    else dead.push(anchor.slice(0, 60));
  }
  if (dead.length > 0)
    notes.push(`No heading or id in this content answers to ${firstFew(dead, 5)!.join(', ')}.`);
  const withIds = mapFields(
    fields,
    (_field, tree) =>
      spliceBlocks(tree, ({ block }) =>
        named.has(block)
          ? [{ ...(block as Block), tunes: { ...tunesOf(block), id: named.get(block) } }]
          : undefined,
      ),
    (_field, value) => value,
  );
  return mapReferences(withIds, ({ target }) => redirected.get(target));
}
