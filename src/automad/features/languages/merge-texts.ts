import type { StoredText } from '../../content/visible-text.js';
import { digest, entryOf, type Ledger, type Slot, slotOf } from './ledger.js';
import { hasWords, linksOf, marked, type Marked, unmarked } from './marks.js';
import { mapPassages, passagesOf, type TextKind } from './passages.js';

/** A `corrected` passage has changed in the source after someone edited its translation by hand. */
export type Status = 'current' | 'missing' | 'outdated' | 'corrected';

export interface Passage extends Marked {
  status: Status;
  /** The translation, where a person has edited it. */
  byHand?: string;
  isWritten?: boolean;
}

export interface TextRules {
  /** The new translation of a passage, if there is one. */
  translationOf(passage: Passage): string | undefined;
  /** Spells the addresses in a text so that renaming a translated page does not look like an edit. */
  neutral(text: string): string;
}

/** A passage as the translated page has it. */
interface Held extends Slot {
  stored: StoredText;
  now: Marked;
  isEdited: boolean;
}

/** Brings the texts of one translated document up to date with their sources. */
export class TextMerge {
  readonly passages: Passage[] = [];
  /** How many texts have changed in the source, after a person gave their translation other items. */
  reshaped = 0;
  private readonly held = new Map<string, Held[]>();
  private readonly shown = new Map<string, TextKind & { result: Marked }>();
  private readonly bySource = new Map<string, Held>();

  constructor(
    private readonly old: Ledger,
    private readonly next: Ledger,
    private readonly rules: TextRules,
  ) {}

  /** Notes a text of the translated page. All come before the first `merge`, since passages move between blocks. */
  hold(key: string, value: unknown, kind: TextKind): void {
    const [texts, slots] = [passagesOf(value, kind), this.old.get(key)?.map(slotOf)];
    if (texts.length !== slots?.length) return;
    const held = texts.map((stored, at): Held => {
      const [slot, now] = [slots[at]!, this.marked(stored)];
      return { ...slot, stored, now, isEdited: digest(now.text) !== (slot.wrote || slot.from) };
    });
    this.held.set(key, held);
    for (const one of held)
      if (one.wrote || one.isEdited) this.bySource.set(this.memoryKey(one.from, kind), one);
  }

  isEdited(key: string): boolean {
    return this.held.get(key)?.some(({ isEdited }) => isEdited) ?? true;
  }

  /** The value for the translated page, which has `target` now. */
  merge(key: string, source: unknown, target: unknown, kind: TextKind): unknown {
    const sources = passagesOf(source, kind).map((text) => digest(this.marked(text).text));
    const [held, old] = [this.held.get(key), this.old.get(key)];
    const own = passagesOf(target, kind);
    if (!held && (old || own.length > 0)) {
      // A person has written this text, or given it other items. It stays, and counts as translated.
      if (old && old.map((entry) => slotOf(entry).from).join() !== sources.join()) this.reshaped++;
      if (sources.length > 0)
        this.next.set(
          key,
          sources.map((from) => entryOf({ from, wrote: '-', links: '' })),
        );
      return target;
    }
    const known = new Set(sources);
    const gone = (held ?? []).filter(({ from }) => !known.has(from));
    if (sources.length === 0) return gone.some(({ isEdited }) => isEdited) ? target : source;
    const byFrom = new Map(held?.map((one) => [one.from, one]));
    const slots: Slot[] = [];
    const written: string[] = [];
    const merged = mapPassages(source, kind, (text) => {
      const [from, here] = [sources[slots.length]!, held?.[slots.length]];
      const same =
        here?.from === from ? here : (byFrom.get(from) ?? this.bySource.get(this.memoryKey(from, kind)));
      const { stored, slot } = this.mergeOne(text, from, same ?? gone.shift());
      slots.push(slot);
      written.push(stored);
      return stored;
    });
    this.next.set(key, slots.map(entryOf));
    const isAsItWas = own.length === written.length && own.every((text, at) => text.source === written[at]);
    return isAsItWas ? target : merged;
  }

  /** A text is asked for several times, and a copy that is not translated yet is the same text again. */
  private marked(text: StoredText): Marked {
    const known = this.shown.get(text.source);
    if (known?.role === text.role && known.escaping === text.escaping) return known.result;
    const result = marked(text);
    this.shown.set(text.source, { role: text.role, escaping: text.escaping, result });
    return result;
  }

  private memoryKey(from: string, { role, escaping }: TextKind): string {
    return `${from} ${role} ${escaping}`;
  }

  private linksHash(text: Marked): string {
    const links = linksOf(text);
    return links.length > 0
      ? digest(
          links
            .map((link) => this.rules.neutral(link))
            .sort()
            .join(' '),
        )
      : '';
  }

  private mergeOne(source: StoredText, from: string, old: Held | undefined): { stored: string; slot: Slot } {
    const shown = this.marked(source);
    const links = this.linksHash(shown);
    const translated = old && (old.wrote || old.isEdited) ? old : undefined;
    const stored = translated && this.relinked(translated, shown);
    const isCurrent = translated?.from === from && stored !== undefined;
    const status = isCurrent
      ? 'current'
      : !translated
        ? 'missing'
        : translated.isEdited
          ? 'corrected'
          : 'outdated';
    const passage: Passage = {
      ...shown,
      status,
      byHand: translated?.isEdited ? translated.now.text : undefined,
    };
    if (hasWords(shown)) {
      this.passages.push(passage);
      const translation = this.rules.translationOf(passage);
      if (translation !== undefined) {
        const text = unmarked(translation, source);
        Object.assign(passage, { status: 'current', isWritten: true });
        return {
          stored: text,
          slot: { from, wrote: digest(marked({ ...source, source: text }).text), links },
        };
      }
    } else if (!isCurrent) return { stored: source.source, slot: { from, wrote: '', links } };
    if (!translated) return { stored: source.source, slot: { from, wrote: '', links } };
    if (!isCurrent) return { stored: translated.stored.source, slot: translated };
    const agrees = this.linksHash(marked({ ...source, source: stored })) === links;
    return { stored, slot: { ...translated, links: agrees ? links : translated.links } };
  }

  /** A translation with its source's links, unless a person chose others. Undefined when that takes a translator. */
  private relinked({ stored, now, links }: Held, source: Marked): string | undefined {
    const [has, wants] = [linksOf(now), linksOf(source)];
    const isOwnChoice = this.linksHash(now) !== links;
    if (isOwnChoice || has.join() === wants.join()) return stored.source;
    const [gone, added] = [
      has.filter((link) => !wants.includes(link)),
      wants.filter((link) => !has.includes(link)),
    ];
    if (gone.length !== 1 || added.length !== 1) return undefined;
    return stored.source
      .replaceAll(`="${gone[0]}"`, () => `="${added[0]}"`)
      .replaceAll(`](${gone[0]})`, () => `](${added[0]})`);
  }
}
