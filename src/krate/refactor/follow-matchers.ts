import { hasExtension } from '../../audit/paths.js';
import type { ProjectChanges } from '../project/changes.js';
import { isMatched, matchersOf } from '../project/handlers.js';
import { MIDDLEWARE_FILES } from '../project/places.js';
import { stringLiteral } from '../source/ast/tokens.js';
import { literalsOf } from '../source/literals.js';
import type { AddressChanges } from './address-changes.js';
import { withParams } from './redirects.js';

/** More would bury the matchers that a person wrote. The gates then name the pages that are left out. */
const MOST_ADDED = 20;

/** Gives a matcher of its own to each page that leaves a wider one, so that the middleware still runs for it. */
export async function followMatchers(changes: ProjectChanges, addresses: AddressChanges): Promise<void> {
  const [{ before }, after] = [changes, await changes.after()];
  const path = MIDDLEWARE_FILES.find((name) => after.has(name)) ?? '';
  const text = after.text(path) ?? '';
  const [former, current] = [before, after].map((sources) => matchersOf(path, sources.text(path) ?? ''));
  const last = literalsOf(path, text)
    ?.filter(({ keys }) => keys[0] === 'matcher')
    .sort((a, b) => a.start - b.start)
    .at(-1);
  if (!former || !current || !last) return;
  const covers = (matchers: string[], address: string): boolean =>
    matchers.some((matcher) => isMatched(address, matcher));
  const added: string[] = [];
  for (const [from, to] of addresses.changed) {
    if (
      added.length < MOST_ADDED &&
      !hasExtension(from) &&
      covers(former, from) &&
      !covers([...current, ...added], to)
    )
      added.push(withParams(to));
  }
  if (added.length === 0) return;
  const [start, end] = [last.start - 1, last.end + 1];
  const list = [text.slice(start, end), ...added.map((matcher) => stringLiteral(matcher, text[start]))].join(
    ', ',
  );
  changes.splice(path, text, [
    { start, end, text: text.slice(0, start).trimEnd().endsWith(':') ? `[${list}]` : list },
  ]);
}
