import { didYouMean } from '../../common/near-matches.js';
import { addressIn, linkOf, works } from '../project/links.js';
import { canLink, isCertainLink, linksIn } from '../source/links.js';
import { HOLE, sourceOf } from '../source/literals.js';
import { type Change, Problems } from './change.js';

/** What plugins, the server and other services answer, without a source file that would show it. */
const MADE_ELSEWHERE = /\.(xml|txt|json|webmanifest)$|^\/(_|api(\/|$))|\/docs\/(tags|categories)\b/;
const MOST_SUGGESTIONS = 10;

/** True when something that could be linked to is gone. */
function losesTargets({ before, after, steps }: Change): boolean {
  if (steps.some((step) => !step.after && !/\.([cm]?[jt]sx?|css)$/.test(step.path))) return true;
  if (before.config === after.config && steps.every((step) => step.after)) return false;
  return (
    before.config !== after.config ||
    [...before.addresses().byAddress.keys()].some((address) => !after.addresses().byAddress.has(address))
  );
}

/** The links that the change leaves without a target, and those that it writes to none. */
export async function brokenLinks(change: Change): Promise<{ files: string[]; warnings: string[] }> {
  const { before, after, written, origin } = change;
  const isWide = losesTargets(change);
  const [files, problems] = [new Set<string>(), new Problems()];
  let built: Set<string> | undefined;
  const suggestions = new Map<string, string>();
  for (const path of (isWide ? after.ownPaths() : [...written.keys()]).filter(canLink)) {
    const formerText = before.text(origin(path)) ?? '';
    const ofInterest = (value: string): boolean => {
      const address = addressIn(value, after.config);
      if (!address) return value.startsWith('.');
      const isOld = !isWide && ['"', "'", '`'].some((quote) => formerText.includes(value + quote));
      return !isOld && !after.addresses().serves(address);
    };
    let formerLinks: Set<string> | undefined;
    for (const literal of linksIn(path, after.text(path) ?? '', ofInterest)) {
      const link = linkOf(literal, path, after);
      const isRule = literal.keys[0] === 'source' && after.config.sources.includes(path);
      if (!link || isRule || works(link, after)) continue;
      formerLinks ??= new Set(linksIn(origin(path), formerText, () => true).map(({ value }) => value));
      const former = linkOf(literal, origin(path), before);
      if (!former || !works(former, before)) {
        const { address = '' } = link;
        if (
          formerLinks.has(literal.value) ||
          !isCertainLink(literal) ||
          HOLE.test(address) ||
          MADE_ELSEWHERE.test(address)
        )
          continue;
        built ??= new Set(
          (await after.project.routes()).flatMap(({ route, source }) => (source ? [] : route)),
        );
        if (built.has(address)) continue;
        if (address && suggestions.size < MOST_SUGGESTIONS)
          suggestions.set(address, didYouMean(address, after.addresses().byAddress.keys()));
      }
      files.add(path);
      const target = sourceOf(literal, link.isRelative ? link.path : link.address!);
      problems.add(`The link to ${target} in {} leads nowhere.${suggestions.get(target) ?? ''}`, path);
    }
  }
  return { files: [...files], warnings: problems.sentences() };
}
