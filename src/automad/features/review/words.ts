import { align } from '../../content/align.js';
import { inWords, type Passage } from './passages.js';

const CONTEXT_WORDS = 9;
const LONGEST_RUN = 600;
/** So far ahead is a passage's new version looked for. */
const REACH = 12;
/** With fewer words in common, a passage counts as written anew. */
const LEAST_LIKENESS = 0.35;

export interface Words {
  text: string;
  is: 'same' | 'removed' | 'added';
}

export interface WordChange {
  label: string;
  does: 'add' | 'remove' | 'change' | 'move';
  words: Words[];
  /** The links and files that go and come. */
  targets: Words[];
}

function tokensOf(text: string): { key: string }[] {
  // Scripts without spaces are compared letter by letter.
  const tokens = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}'’]+|\s+|[^]/gu);
  return (tokens ?? []).map((key) => ({ key }));
}

function likeness(a: Passage, b: Passage): number {
  if (a.label !== b.label || a.part !== b.part) return -1;
  const [old, next] = [a, b].map(
    ({ text }) => new Set(tokensOf(text).flatMap(({ key }) => key.trim() || [])),
  );
  const shared = [...old!].filter((word) => next!.has(word)).length;
  return a.text === b.text ? 1 : shared / Math.max(old!.size, next!.size);
}

/** The stretches of a text that stay, go and come. A lone space does not part two changes. */
export function changedWords(before: string, after: string): Words[] {
  const runs = align(tokensOf(before), tokensOf(after));
  const words: Words[] = [];
  let [removed, added] = ['', ''];
  const flush = (): void => {
    if (removed) words.push({ text: removed, is: 'removed' });
    if (added) words.push({ text: added, is: 'added' });
    [removed, added] = ['', ''];
  };
  for (const [index, run] of runs.entries()) {
    const [old = '', next = ''] = [run.before, run.after].map((side) => side.map(({ key }) => key).join(''));
    const isBridge = !old.trim() && index > 0 && index < runs.length - 1;
    if (run.same && !isBridge) {
      flush();
      words.push({ text: old, is: 'same' });
    } else [removed, added] = [removed + old, added + next];
  }
  flush();
  return words;
}

export function clipped(text: string, most: number = LONGEST_RUN): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

function shortened({ text, is }: Words, index: number, all: Words[]): Words {
  const parts = text.split(/(?<=\s)(?=\S)/);
  if (is !== 'same' || parts.length <= 2 * CONTEXT_WORDS) return { text: clipped(text), is };
  const head = index > 0 || all.length === 1 ? parts.slice(0, CONTEXT_WORDS) : [];
  const tail = index < all.length - 1 ? parts.slice(-CONTEXT_WORDS) : [];
  return { text: clipped([...head, '… ', ...tail].join('')), is };
}

function changeOf(
  does: WordChange['does'],
  before: Passage | undefined,
  after: Passage | undefined,
): WordChange {
  const { label, part } = (after ?? before)!;
  const only = (own: Passage | undefined, other: Passage | undefined, is: Words['is']): Words[] =>
    [...new Set(own?.targets)].flatMap((text) =>
      other?.targets.includes(text) ? [] : { text: clipped(text, 200), is },
    );
  const [old, next] = [before?.text ?? '', after?.text ?? ''];
  const isAnew = before && after && likeness(before, after) < LEAST_LIKENESS;
  const words = isAnew ? [...changedWords(old, ''), ...changedWords('', next)] : changedWords(old, next);
  return {
    label: part.startsWith('+') && part !== '+main' ? `${inWords(part)}: ${label.toLowerCase()}` : label,
    does,
    words: words.map(shortened).slice(0, 60),
    targets: [...only(before, after, 'removed'), ...only(after, before, 'added')].slice(0, 6),
  };
}

/** Each old passage with its new version, in the order of the page. */
function paired(before: Passage[], after: Passage[]): [Passage | undefined, Passage | undefined][] {
  const pairs: [Passage | undefined, Passage | undefined][] = [];
  let at = 0;
  for (const [index, old] of before.entries()) {
    const scores = after.slice(at, at + REACH).map((next) => likeness(old, next));
    const best = Math.max(...scores);
    const isOnlyChoice = !old.part.startsWith('+') || before.length - index === after.length - at;
    if (best < (isOnlyChoice ? 0 : LEAST_LIKENESS)) {
      pairs.push([old, undefined]);
      continue;
    }
    for (const added of after.slice(at, (at += scores.indexOf(best)))) pairs.push([undefined, added]);
    pairs.push([old, after[at++]]);
  }
  return [...pairs, ...after.slice(at).map((added): [undefined, Passage] => [undefined, added])];
}

/** What reads differently, passage by passage. */
export function wordChanges(before: Passage[], after: Passage[]): WordChange[] {
  const runs = align(before, after).filter(({ same }) => !same);
  const left = new Map(runs.flatMap((run) => run.before).map((old) => [old.key, old]));
  const moved = new Set<Passage>();
  for (const next of runs.flatMap((run) => run.after)) {
    const old = left.get(next.key);
    if (old && left.delete(next.key)) moved.add(old).add(next);
  }
  const staying = (passages: Passage[]): Passage[] => passages.filter((one) => !moved.has(one));
  return runs.flatMap((run) => [
    ...paired(staying(run.before), staying(run.after)).map(([old, next]) =>
      changeOf(old ? (next ? 'change' : 'remove') : 'add', old, next),
    ),
    ...run.after.filter((one) => moved.has(one)).map((one) => changeOf('move', one, one)),
  ]);
}

/** Only the words that the stage writes, for a document whose other words must not be seen. */
export function addedOnly(changes: WordChange[], before: Passage[]): WordChange[] {
  const known = new Set(before.flatMap(({ text }) => tokensOf(text).map(({ key }) => key)));
  // A passage that counts as written anew may still repeat the old one.
  const own = (text: string): string =>
    tokensOf(text)
      .map(({ key }) => (known.has(key) && /[\p{L}\p{N}]/u.test(key) ? '…' : key))
      .join('')
      .replace(/…(?:[^\p{L}\p{N}…]*…)+/gu, '…');
  return changes.map((change) => ({
    ...change,
    words: change.words.flatMap(({ text, is }) => (is === 'added' ? { text: `${own(text)} `, is } : [])),
    targets: change.targets.filter(({ is }) => is === 'added'),
  }));
}
