import { firstFew } from '../../common/paging.js';
import { isRecord } from '../../common/records.js';
import type { ProjectChanges } from '../project/changes.js';
import { fits, paramsOf } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import type { AddressChanges } from './address-changes.js';
import { editConfig } from './follow-config.js';

export interface Redirect {
  source: string;
  destination: string;
}

/** A route as the pattern of a redirect or a matcher. */
export function withParams(route: string, names: string[] = paramsOf(route)): string {
  let at = 0;
  return route.replace(
    /\[+(\.\.\.)?[^/\]]+\]+/g,
    (_param, rest?: string) => `:${names[at++]}${rest ? '*' : ''}`,
  );
}

/**
 * The fewest rules that lead every old address to its new one. Early releases match no ":name", so a rule
 * with "*" is made wherever it would catch no address that is still served.
 */
function redirectsFor(addresses: AddressChanges, after: Sources): Redirect[] {
  const served = [...after.addresses().byAddress.keys()];
  const inUse = new Set(
    served.flatMap((address) =>
      address.split('/').map((_part, at, parts) => parts.slice(0, at + 1).join('/')),
    ),
  );
  const groups = new Map<string, Redirect[]>();
  for (const [from, to] of addresses.changed) {
    if (after.addresses().byAddress.has(from)) continue;
    const parts = from.split('/');
    const starts = parts.slice(1).map((_part, at) => parts.slice(0, at + 2).join('/'));
    const tree = starts.find(
      (start) => !start.includes('[') && !inUse.has(start) && addresses.treeAt(start, from),
    );
    const group = groups.get(tree ?? '') ?? groups.set(tree ?? '', []).get(tree ?? '')!;
    group.push({ source: from, destination: to });
  }
  return [...groups].flatMap(([tree, group]) => {
    const isWide = group.length > 1 || paramsOf(group[0]!.source).length > 0;
    if (tree && isWide) {
      const own = group.filter(({ source }) => source === tree);
      return [
        ...own,
        {
          source: `${tree}/*`,
          destination: `${addresses.treeAt(tree, group[0]!.source)}/:splat`.replace('//', '/'),
        },
      ];
    }
    return group.flatMap(({ source, destination }) => {
      const [names, newNames] = [paramsOf(source), paramsOf(destination)];
      const hidesPage = names.length > 0 && served.some((address) => fits(address, source));
      if (hidesPage || names.length !== newNames.length) return [];
      const order = newNames.every((name) => names.includes(name)) ? newNames : names;
      const rule = { source: withParams(source, names), destination: withParams(destination, order) };
      // The docs are linked with a closing slash, and early releases match a rule letter for letter.
      return /^(\/[^/]+)?\/docs\//.test(source)
        ? [rule, { source: `${rule.source}/`, destination: `${rule.destination}/` }]
        : rule;
    });
  });
}

/** Adds the rules for a change of addresses to the config, and says which addresses get none. */
export async function addRedirects(changes: ProjectChanges, addresses: AddressChanges): Promise<Redirect[]> {
  const after = await changes.after();
  const rules = redirectsFor(addresses, after);
  const { warnings } = changes;
  if (addresses.changed.size === 0) warnings.push('No address changes, so no redirect was added.');
  if (rules.length > 0) {
    await editConfig(
      changes,
      (editor) =>
        editor.append(
          'redirects',
          rules.map((rule) => ({ ...rule, permanent: true })),
        ),
      'its redirects are no list that could be added to. Leave out redirect, and add the rule with edit_file.',
    );
    if (after.config.values['output'] === 'static')
      warnings.push(
        after.config.legacy
          ? 'Only "krate serve" follows these redirects. Enter them at a static host yourself: "krate deploy" does that from Krate 0.5.'
          : 'A static host follows these redirects only once "krate deploy" has written them in its format.',
      );
    if (after.config.legacy && rules.some(({ source }) => source.includes('/:')))
      warnings.push('Krate 0.3 matches no ":name" in a redirect.');
  }
  const served = (await changes.after()).addresses();
  // Each entry of a collection has a rule of its own.
  const ofEntries = [...changes.before.addresses().detailPages.values()].map(({ route }) => route);
  const left = [...addresses.changed.keys()].filter(
    (old) => !served.byAddress.has(old) && !ofEntries.includes(old) && !served.isForwarded(old),
  );
  if (left.length > 0)
    warnings.push(
      `No redirect was added for ${firstFew(left, 3)!.join(', ')}: it would hide another page, or its params differ.`,
    );
  return rules;
}

function rulesOf({ config }: Sources): (Redirect & Record<string, unknown>)[] {
  return [config.values['redirects']]
    .flat()
    .filter(isRecord)
    .flatMap(({ source, destination, ...rest }) =>
      typeof source === 'string' && typeof destination === 'string' ? { source, destination, ...rest } : [],
    );
}

/**
 * A rule for a whole section hands its visitors on to the rules inside that section. When the section moves, the rule
 * leads to the new place, so those inside are needed there too.
 */
export async function keepChains(changes: ProjectChanges, addresses: AddressChanges): Promise<void> {
  const sections = rulesOf(changes.before).flatMap(({ destination }) =>
    destination.includes('/:') && addresses.follow(destination) ? destination.replace(/:.*/, '') : [],
  );
  const after = await changes.after();
  const rules = rulesOf(after);
  const served = [...after.addresses().byAddress.keys()];
  const carried = rules.flatMap((rule) => {
    const source =
      sections.some((start) => rule.source.startsWith(start)) && addresses.follow(rule.source, true);
    const isFree =
      source && !rules.some((other) => other.source === source) && !served.some((one) => fits(one, source));
    return isFree ? { ...rule, source } : [];
  });
  if (carried.length === 0) return;
  const failure = `its redirects are no list that could be added to. Add one from ${carried[0]!.source} with edit_file first.`;
  await editConfig(changes, (editor) => editor.append('redirects', carried), failure);
}

/** A page that goes back to an address which is redirected to it would never be reached again. */
export async function dropLoops(changes: ProjectChanges): Promise<void> {
  const after = await changes.after();
  const stem = (address: string): string => address.replace(/\/(\*|:splat)?$/, '');
  const loops = rulesOf(after).filter(
    ({ source, destination }) => source !== '/' && stem(source) === stem(destination),
  );
  for (const { source } of after.config === changes.before.config ? [] : loops) {
    const failure = `its redirect from ${source} would lead to itself. Remove that with edit_file first.`;
    await editConfig(changes, (editor) => editor.remove('redirects', 'source', source), failure, true);
  }
}
