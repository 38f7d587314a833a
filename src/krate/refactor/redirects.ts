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

function withParams(route: string, names: string[]): string {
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
export function redirectsFor(addresses: AddressChanges, after: Sources): Redirect[] {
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

export async function addRedirects(changes: ProjectChanges, rules: Redirect[]): Promise<void> {
  if (rules.length === 0) return;
  await editConfig(
    changes,
    (editor) =>
      editor.append(
        'redirects',
        rules.map((rule) => ({ ...rule, permanent: true })),
      ),
    'its redirects are no list that could be added to. Leave out redirect, and add the rule with edit_file.',
  );
}

/** A page that goes back to an address which is redirected to it would never be reached again. */
export async function dropLoops(changes: ProjectChanges): Promise<void> {
  const { config } = await changes.after();
  const stem = (address: unknown): string => String(address).replace(/\/(\*|:splat)?$/, '');
  const loops = [config.values['redirects']]
    .flat()
    .filter(isRecord)
    .filter(
      ({ source, destination }) =>
        typeof source === 'string' && source !== '/' && stem(source) === stem(destination),
    );
  if (loops.length === 0 || config === changes.before.config) return;
  await editConfig(
    changes,
    (editor) => loops.every(({ source }) => editor.remove('redirects', 'source', String(source))),
    `its redirect from ${String(loops[0]!['source'])} would lead to itself. Remove that with edit_file first.`,
  );
}
