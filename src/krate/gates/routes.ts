import { isRecord } from '../../common/records.js';
import { collectionsOf, docsFolder, ENTRY_FILE } from '../content/collections.js';
import { isMatched, matchersOf } from '../project/handlers.js';
import { below, fits, localesOf, MIDDLEWARE_FILES, paramsOf, routeOf } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { linksIn } from '../source/links.js';
import { type Change, Problems } from './change.js';

function collectionOf({ project, config }: Sources, path: string): string | undefined {
  if (!ENTRY_FILE.test(path)) return undefined;
  return collectionsOf(project.workspace, config).find(({ dir }) => dir && below(dir, path))?.name;
}

/** What a project's middleware does about an address: whether it runs, and how often its code names a start of it. */
function guardOf(sources: Sources): (address: string) => { runs: boolean; named: number } {
  const path = MIDDLEWARE_FILES.find((name) => sources.has(name));
  const text = (path && sources.text(path)) || '';
  const matchers = path ? matchersOf(path, text) : [];
  const starts = [
    ...linksIn(path ?? '', text, () => true).flatMap(({ value, keys }) =>
      keys.includes('matcher') ? [] : value,
    ),
    ...[...text.matchAll(/\^((?:\\\/[\w-]+)+)/g)].map(([, start]) => start!.replaceAll('\\', '')),
  ].filter((start) => /^\/./.test(start));
  return (address) => ({
    runs: matchers?.some((matcher) => isMatched(address, matcher)) ?? true,
    named: starts.filter((start) => `${address}/`.startsWith(start.replace(/\/?$/, '/'))).length,
  });
}

function redirectOver({ config }: Sources, address: string): unknown {
  const rules = [config.values['redirects']].flat().filter(isRecord);
  return rules.find(({ source }) => typeof source === 'string' && fits(address, source))?.['source'];
}

/** What pages lose or gain by the place where the change leaves them: a layout, a guard, a collection, a route. */
export function changedPlaces({ before, after, steps, moved, written }: Change): string[] {
  const problems = new Problems();
  for (const { path, before: had } of steps) {
    const route = !had && routeOf(path, after.config);
    const source = route && redirectOver(after, route);
    if (typeof source === 'string')
      problems.add(`The config redirects ${source}, so visitors never reach {}.`, path);
  }
  const touchesGuard = steps.some(({ path }) => MIDDLEWARE_FILES.includes(path));
  if (before.config === after.config && !touchesGuard && steps.every((step) => step.after))
    return problems.sentences();

  const docs = docsFolder(before.project.workspace, before.config);
  for (const { path, movedTo } of steps) {
    const slug = movedTo && docs && below(docs, path);
    for (const locale of slug ? localesOf(before.config).locales : []) {
      const translation = `${docs}/${String(locale)}/${slug}`;
      if (before.has(translation) && after.has(translation))
        problems.add('A translation is paired by its path, so rename {} too.', translation);
    }
    const name = movedTo && collectionOf(before, path);
    if (name && collectionOf(after, movedTo) !== name) problems.add(`The collection ${name} loses {}.`, path);
  }
  const [guardBefore, guardAfter] = [guardOf(before), guardOf(after)];
  for (const [path, address] of before.addresses().byFile) {
    const now = moved(path);
    if (!after.has(now)) continue;
    const next = after.addresses().byFile.get(now);
    if (!next) {
      problems.add('Nothing is served any more at {}.', address);
      continue;
    }
    const [had, has] = [guardBefore(address), guardAfter(next)];
    if (had.runs && (!has.runs || has.named < had.named))
      problems.add(
        'The middleware no longer covers {} as it did. If it is a guard, add the address to it.',
        next,
      );
    else if (!had.runs && has.runs && address !== next)
      problems.add('The middleware now covers {}, which it did not before.', next);
    if (!routeOf(path, before.config)) continue;
    const wrappers = after.wrappersOf(now);
    for (const layout of before.wrappersOf(path).filter((wrapper) => !wrappers.includes(moved(wrapper))))
      problems.add(`${layout} no longer wraps {}. Any guard or navigation in it is lost there.`, next);
    for (const param of paramsOf(address).filter((name) => !paramsOf(next).includes(name)))
      if (written.get(now)?.text.includes(param))
        problems.add(`The route of {} has no param "${param}" any more. Update the code that reads it.`, now);
  }
  return problems.sentences();
}
