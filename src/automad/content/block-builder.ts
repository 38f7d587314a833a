import { ToolError } from '../../common/errors.js';
import { hashOf } from '../../common/hash.js';
import { didYouMean } from '../../common/near-matches.js';
import { isRecord } from '../../common/records.js';
import { contentOf, textOf } from '../model/document.js';
import { lacks } from '../model/releases.js';
import { isMap, mapStrings, roleOf, rulesOf, stringsOf } from './block-types.js';
import {
  type Block,
  type BlockEntry,
  childrenOf,
  dataOf,
  flatten,
  idMaker,
  idOf,
  typeOf,
  withChildren,
  withData,
} from './blocks.js';
import { completedEmbed } from './embeds.js';
import { type ContentContext, escapingOf, keepEscaped } from './escaping.js';
import { flowHtml } from './flow-html.js';
import { atomsOf } from './inline-html.js';
import { matchBlocks } from './match-blocks.js';
import { mergeBlock } from './merge.js';
import { formOver, type ParsedBlock, REMOTE_IMAGE_NOTE } from './parsed-blocks.js';
import { filterFor } from './plain-text.js';
import { placesOf } from './settings.js';
import { blockProblems, isRemote } from './validate.js';
import { showBlocks } from './write-markdown.js';

const MOST_PROBLEMS = 5;

function fingerprint(block: unknown): string {
  return hashOf(contentOf({ block: [block] }));
}

function withItemLists(items: unknown): unknown {
  if (!Array.isArray(items)) return items;
  return items.map((item) =>
    isRecord(item) ? { ...item, items: withItemLists(item['items'] ?? []) } : item,
  );
}

/** Data with the editor's defaults for what was left out. */
function withDefaults(type: string, given: Record<string, unknown>): Record<string, unknown> {
  const data = { ...given };
  for (const [key, { required, fallback }] of Object.entries(rulesOf(type) ?? {})) {
    if (!required && fallback !== undefined) data[key] ??= fallback;
  }
  if (type === 'nestedList') data['items'] = withItemLists(data['items']);
  return data;
}

/** A stored block goes on doing what it does unasked, as a button that opens a new tab. */
function impliedBy({ type, data }: Block): Record<string, unknown> {
  const rules = Object.entries(rulesOf(type) ?? {}).filter(([, rule]) => 'whenAbsent' in rule);
  return Object.fromEntries(rules.map(([key, { whenAbsent }]) => [key, data?.[key] ?? whenAbsent]));
}

/** Builds checked blocks to take the place of some stored ones, keeping all that did not change. */
export class BlockBuilder {
  readonly notes = new Set<string>();
  private readonly problems: string[] = [];
  private readonly kept = new Set<BlockEntry>();
  private readonly makeId: (block: unknown) => string;

  /** `replaced` are the blocks that give way; `ids` are those of the blocks that stay around them. */
  constructor(
    private readonly fieldName: string,
    private readonly replaced: BlockEntry[],
    private readonly ids: Set<string | undefined>,
    private readonly context: ContentContext,
  ) {
    this.makeId = idMaker(fieldName, [...ids, ...flatten(replaced).map(({ block }) => idOf(block))]);
  }

  fromParsed(parsedBlocks: ParsedBlock[]): unknown[] {
    const shown = showBlocks(this.replaced, this.context);
    const matches = matchBlocks(shown, parsedBlocks);
    const entries = new Map(flatten(this.replaced).map((entry) => [entry.handle, entry]));
    const build = (written: ParsedBlock): unknown => {
      const entry = entries.get(matches.get(written)?.handle ?? '');
      const parsed = formOver(entry?.block, written);
      const { type, data, handle } = parsed;
      let block: unknown;
      if (!entry) {
        block = { id: undefined, type, data: withDefaults(type, data), tunes: parsed.tunes ?? {} };
        // Markdown that is copied from another page has that page's ids, and all its settings.
        if (handle && entries.size > 0)
          this.notes.add(`${type} ${handle} is not in this field, so it is a new block.`);
      } else if (isRecord(entry.block) && rulesOf(type) && typeOf(entry.block) !== type) {
        const text = {
          ...entry.block,
          type,
          data: withDefaults(type, { text: dataOf(entry.block)['text'] }),
        };
        block = mergeBlock(text, parsed, this.context);
      } else block = mergeBlock(entry.block, parsed, this.context);

      if (block !== entry?.block) {
        for (const note of parsed.notes) this.notes.add(note);
        block = this.checked(block, entry?.block, handle ?? type);
        if (entry && !handle) this.noteEmptied(entry, block);
      }
      const isCopy = entry && this.kept.has(entry);
      if (entry) for (const kept of parsed.children ? [entry] : flatten([entry])) this.kept.add(kept);
      if (parsed.children) block = withChildren(block, parsed.children.map(build));
      return !entry || isCopy ? this.withNewId(block) : block;
    };
    return this.unlessFaulty(parsedBlocks.map(build));
  }

  fromBlocks(blocks: unknown[]): unknown[] {
    const byId = new Map<string | undefined, BlockEntry[]>();
    const byContent = new Map<string, BlockEntry[]>();
    for (const entry of flatten(this.replaced).reverse()) {
      const key = fingerprint(entry.block);
      if (!byContent.has(key)) byContent.set(key, []);
      byContent.get(key)!.push(entry);
      // Automad's editor copies blocks with their ids.
      for (const id of idOf(entry.block) ? new Set([idOf(entry.block), entry.handle]) : [])
        byId.set(id, [entry, ...(byId.get(id) ?? [])]);
    }
    const build = (given: unknown, path: string): unknown => {
      const equals = byContent.get(fingerprint(given)) ?? [];
      while (this.kept.has(equals.at(-1)!)) equals.pop();
      const unchanged = equals.pop();
      if (unchanged) {
        for (const entry of flatten([unchanged])) this.kept.add(entry);
        this.ids.add(idOf(given));
        return unchanged.block;
      }
      if (!isRecord(given)) return this.checked(given, undefined, path);
      const namesakes = byId.get(idOf(given));
      const entry = namesakes?.find((other) => !this.kept.has(other)) ?? namesakes?.[0];
      const before = entry && !this.kept.has(entry) ? (entry.block as Block) : undefined;
      if (entry) this.kept.add(entry);
      const type = typeOf(given);
      const id = before?.id ?? idOf(given);
      // A caller's own id is kept, unless another block has it.
      const isFree =
        id !== undefined && (before !== undefined || (!entry && /^[\w-]+$/.test(id))) && !this.ids.has(id);
      this.ids.add(id);
      const data = isMap(given['data'] ?? {})
        ? withDefaults(type, { ...(before && impliedBy(before)), ...this.escaped(given, before) })
        : given['data'];
      let block = this.checked(
        { ...given, id, data, tunes: given['tunes'] ?? before?.tunes ?? {} },
        before,
        path,
      );
      if (before) this.noteEmptied(entry!, block);
      const children = childrenOf(block)?.map((child, at) => build(child, `${path}.${at + 1}`));
      if (children) block = withChildren(block, children);
      return isFree ? block : this.withNewId(block);
    };
    return this.unlessFaulty(blocks.map((block, at) => build(block, `block ${at + 1}`)));
  }

  /** The stored blocks that were not kept. */
  removed(): BlockEntry[] {
    return flatten(this.replaced).filter((entry) => !this.kept.has(entry));
  }

  /** A block that is written anew, such as an image, has only what was written. */
  private noteEmptied({ block: before, handle }: BlockEntry, block: unknown): void {
    const type = typeOf(block);
    const lost = Object.entries(dataOf(before)).flatMap(([key, old]) =>
      roleOf(type, key) && typeof old === 'string' && old && !dataOf(block)[key]
        ? `${key} ${JSON.stringify(old.slice(0, 60).toWellFormed())}`
        : [],
    );
    if (lost.length > 0)
      this.notes.add(
        `${type} ${handle} loses its ${lost.join(' and its ')}. To change single keys, use edit with set.`,
      );
  }

  /** A remote image becomes plain HTML, as it does in Markdown. */
  private withoutDownload(block: unknown, before: unknown): unknown {
    const [url = '', alt = '', caption, link] = ['url', 'alt', 'caption', 'link'].map((key) =>
      textOf(dataOf(block)[key]),
    );
    if (typeOf(block) !== 'image' || before || !isRemote(url)) return block;
    this.notes.add(REMOTE_IMAGE_NOTE);
    const image = { type: 'image' as const, raw: '', href: url, text: alt, title: null, tokens: [] };
    const words = atomsOf(caption ?? '', 'once').map(({ kind, source }) => ({
      type: kind === 'tag' ? 'html' : 'text',
      raw: source,
    }));
    return {
      ...(block as Block),
      type: 'raw',
      data: { code: flowHtml([{ kind: 'figure', image, link, caption: words }]) },
    };
  }

  private withNewId(block: unknown): unknown {
    return isRecord(block) ? { ...block, id: this.makeId(block) } : block;
  }

  private escaped(given: unknown, before: unknown): Record<string, unknown> {
    const type = typeOf(given);
    const entries = Object.entries(dataOf(given)).map(([key, value]) => {
      if (roleOf(type, key) !== 'html') return [key, value];
      const stored = new Set(stringsOf(dataOf(before)[key]));
      return [
        key,
        mapStrings(value, (html) =>
          stored.has(html) ? html : keepEscaped(html, escapingOf(type, this.context)),
        ),
      ];
    });
    return Object.fromEntries(entries);
  }

  /** Faults that the stored block already had do not stop an edit to it. */
  private checked(sent: unknown, before: unknown, label: string): unknown {
    const given = this.withoutDownload(sent, before);
    const type = typeOf(given);
    const block = type === 'embed' ? withData(given, completedEmbed(dataOf(given), dataOf(before))) : given;
    const { embed } = dataOf(block);
    if (
      embed !== dataOf(before)['embed'] &&
      /youtube.*[?&](start|end)=/.test(textOf(embed)) &&
      !lacks(this.context.version, 'embedsFromSource')
    )
      this.notes.add(
        "From beta.60, Automad drops a YouTube video's start time and end time. To keep them, write an <iframe>.",
      );
    const known = new Set(
      before === undefined ? [] : blockProblems(before, this.context).map(({ message }) => message),
    );
    for (const { message } of blockProblems(block, this.context)) {
      if (!known.has(message)) this.problems.push(label === type ? message : `${label}: ${message}`);
    }
    const rules = rulesOf(type);
    const quoted: Record<string, unknown> = {};
    for (const [key, value] of Object.entries(dataOf(block))) {
      if (!rules || value === dataOf(before)[key]) continue;
      if (!Object.hasOwn(rules, key)) {
        if (key in dataOf(before)) continue;
        this.notes.add(`${type} is not known to use data.${key}.${didYouMean(key, placesOf(type).keys())}`);
      } else if (rules[key]!.keys && isRecord(value)) {
        const [known, old] = [Object.keys(rules[key]!.keys), Object(dataOf(before)[key])];
        for (const inner of Object.keys(value).filter((name) => !known.includes(name) && !(name in old)))
          this.notes.add(`${type} is not known to use data.${key}.${inner}.${didYouMean(inner, known)}`);
      } else if (type === 'pagelist' && key === 'filter') {
        quoted[key] = mapStrings(value, filterFor);
      } else if (/^(attribute|link|file|image)$/.test(rules[key]!.role ?? '')) {
        // Automad prints these into attributes as they are.
        quoted[key] = mapStrings(value, (text) => text.replaceAll('"', '&quot;'));
      }
    }
    return withData(block, quoted);
  }

  private unlessFaulty(blocks: unknown[]): unknown[] {
    if (this.problems.length === 0) return blocks;
    const more =
      this.problems.length > MOST_PROBLEMS ? ` (${this.problems.length - MOST_PROBLEMS} more)` : '';
    throw new ToolError(
      'VALIDATION',
      `${this.fieldName}: ${this.problems.slice(0, MOST_PROBLEMS).join(' ')}${more}`,
    );
  }
}
