import { Origins } from '../search/origins.js';
import { lostTags } from '../search/tags.js';
import { type Change, Problems } from './change.js';

/** The tags that a change loses, in the files that it writes and in those that import them. */
export function newlyLostTags({ before, after, written, origin }: Change): string[] {
  const rewritten = [...written.values()].filter(({ onlyFollows }) => !onlyFollows);
  const exportLines = (text: string): string => String(text.match(/\bexport\b.*/g));
  const redeclared = new Set<string | undefined>(
    rewritten.flatMap(({ path, text, former }) =>
      former && exportLines(former.text) !== exportLines(text) ? path : [],
    ),
  );
  const importers = (after.config.legacy && redeclared.size > 0 ? after.ownPaths() : []).filter((path) =>
    after
      .likelyImportsOf(path)
      .some(({ specifier }) => redeclared.has(after.resolver.resolve(path, specifier))),
  );
  const [then, now, problems] = [new Origins(before), new Origins(after), new Problems()];
  for (const path of new Set([...rewritten.map((file) => file.path), ...importers])) {
    const lost = lostTags(now, path);
    const known = new Set(lost.length > 0 ? lostTags(then, origin(path)).map(({ tag }) => tag) : []);
    for (const { tag, cause, repair } of lost)
      if (!known.has(tag)) problems.add(`<${tag}> in {} ${cause}. ${repair}`, path);
  }
  return problems.sentences();
}
