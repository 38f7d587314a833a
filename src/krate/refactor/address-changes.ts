import { hasExtension } from '../../audit/paths.js';
import type { Addresses } from '../project/addresses.js';
import { paramsOf } from '../project/places.js';
import { HOLE } from '../source/literals.js';

/** A part of a matcher, a redirect or a computed link that stands for many. */
const OPEN_PART = new RegExp(`${HOLE.source}|^[:(]|\\*`);

/** An address and all that it lies below, longest first, without the root. */
function startsOf(address: string): string[] {
  const parts = address.split('/');
  return parts.slice(1).map((_part, dropped) => parts.slice(0, parts.length - dropped).join('/'));
}

/** Files and pages that share a folder, such as /blog/cover.png and /blog/news, move apart. */
const treeKey = (start: string, address: string): string => (hasExtension(address) ? 'file' : 'page') + start;

/** An address of the route `from`, as one of the route `to`. Params go by name, and else by order. */
function refilled(address: string, from: string, to: string): string | undefined {
  const parts = address.split('/');
  const values = from.split('/').flatMap((part, at) => {
    if (!part.startsWith('[')) return [];
    return part.includes('...') ? parts.slice(at).join('/') : parts[at]!;
  });
  const [names, newNames] = [paramsOf(from), paramsOf(to)];
  if (names.length !== newNames.length) return undefined;
  const byName = newNames.every((name) => names.includes(name));
  let at = 0;
  return to.replace(/\/\[[^/]+/g, () => {
    const value = values[byName ? names.indexOf(newNames[at++]!) : at++];
    return value ? `/${value}` : '';
  });
}

/** How the site's addresses change when files move. */
export class AddressChanges {
  readonly changed = new Map<string, string>();
  /** The new start of each address below which everything has moved alike. */
  private readonly trees = new Map<string, string | undefined>();

  constructor(
    private readonly before: Addresses,
    after: Addresses,
    moves: Map<string, string>,
  ) {
    for (const [path, address] of before.byFile) {
      const next = after.byFile.get(moves.get(path) ?? path);
      if (next && next !== address) this.changed.set(address, next);
      for (const start of address === '/' ? [] : startsOf(address)) {
        const [key, rest] = [treeKey(start, address), address.slice(start.length)];
        const newStart =
          next !== address && next?.endsWith(rest) ? next.slice(0, next.length - rest.length) : undefined;
        this.trees.set(key, !this.trees.has(key) || this.trees.get(key) === newStart ? newStart : undefined);
      }
    }
  }

  /** The new start for all that lies at or below `start`, if it has all moved alike. */
  treeAt(start: string, like: string = start): string | undefined {
    const key = treeKey(start, like);
    return this.trees.get(this.trees.has(key) ? key : `file${start}`);
  }

  /** The new form of a link's address, or undefined when it stays. `asStart` is for one that covers all below it. */
  follow(address: string, asStart: boolean = false): string | undefined {
    const { before, changed } = this;
    const parts = address.split('/');
    const open = parts.findIndex((part) => OPEN_PART.test(part));
    if (open >= 0 || asStart) {
      for (const start of startsOf(parts.slice(0, open < 0 ? undefined : open).join('/'))) {
        const tree = this.treeAt(start, address);
        if (tree !== undefined) return (tree + address.slice(start.length)).replace(/^\/+|^$/, '/');
      }
      if (asStart || !HOLE.test(address)) return undefined;
    }
    if (before.byAddress.has(address)) return changed.get(address);
    if (before.isForwarded(address)) return undefined;
    const pattern = before.patternOf(address);
    if (!pattern) return this.treeAt(address) || undefined;
    return changed.has(pattern) ? refilled(address, pattern, changed.get(pattern)!) : undefined;
  }
}
