import { posix } from 'node:path';
import { escapeRegExp } from '../../common/find-replace.js';
import type { ProjectChanges } from '../project/changes.js';
import { addressIn, type Link, linkOf } from '../project/links.js';
import { MIDDLEWARE_FILES } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { canLink, linksIn } from '../source/links.js';
import { HOLE, type Literal, sourceOf } from '../source/literals.js';
import { wayFrom } from '../source/module-resolver.js';
import type { AddressChanges } from './address-changes.js';

const COMPUTED_START = new RegExp(`^${HOLE.source}(?=/.)`);
/** A pattern whose open end is joined to a name, as in /admin(.*). */
const OPEN_ENDED = /^(\/[^:(*{]*[^:(*{/])(\(\.\*\)|\*)$/;
const EXCEPTION = /(?<=[(|!:])[\w-]+(?:\/[\w-]+)*(?=[|)/$])/g;

/** A path in the manner of the one that it replaces. Nothing in it can end a link or a string. */
function spelled(path: string, like: string): string {
  const escaped = /%[\da-f]{2}/i.test(like) ? /[^\w/.~:*[\]\uE000-\uEFFF-]/gu : /[\s"'`<>\\()$]/g;
  const percent = (sign: string): string =>
    Buffer.from(sign).toString('hex').toUpperCase().replace(/../g, '%$&');
  return path.replace(escaped, (sign) => (like.includes(sign) ? sign : percent(sign)));
}

class LinkFollower {
  private readonly moves: Map<string, string>;
  private readonly firstParts: Set<string | undefined>;

  constructor(
    private readonly changes: ProjectChanges,
    private readonly after: Sources,
    private readonly addresses: AddressChanges,
  ) {
    this.moves = changes.moves();
    this.firstParts = new Set([...addresses.changed.keys()].map((address) => address.split('/')[1]));
  }

  /** Rewrites the links of the file that was at `origin`. True if any has changed. */
  rewrite(origin: string): boolean {
    const path = this.moves.get(origin) ?? origin;
    const text = (canLink(path) && this.after.text(path)) || '';
    const isMiddleware = MIDDLEWARE_FILES.includes(path);
    const ofInterest = (link: string): boolean =>
      isMiddleware ||
      link.startsWith('.') ||
      OPEN_ENDED.test(link) ||
      this.firstParts.has(addressIn(link, this.after.config)?.split('/')[1]);
    const splices = linksIn(path, text, ofInterest).flatMap((literal) => {
      const value = this.newValue(literal, origin, path);
      return value === undefined || value === literal.value
        ? []
        : { ...literal, text: sourceOf(literal, value) };
    });
    this.changes.splice(path, text, splices);
    return splices.length > 0;
  }

  private newValue(literal: Literal, origin: string, path: string): string | undefined {
    const { before, warnings } = this.changes;
    const { value, keys } = literal;
    const rest = COMPUTED_START.test(value) && addressIn(value.slice(1), before.config);
    const maybe = rest && this.addresses.follow(rest);
    if (maybe)
      warnings.push(
        `${path} joins ${sourceOf(literal, rest)} to a computed start, so it was left. If it is a link to this site, change it.`,
      );
    // A redirect or a rewrite is from an address that visitors have, whatever serves it now.
    if (keys[0] === 'source' && before.config.sources.includes(origin) && !keys.includes('headers'))
      return undefined;
    if (keys.includes('matcher') && value.startsWith('/('))
      return value.replace(EXCEPTION, (word) => this.addresses.treeAt(`/${word}`)?.slice(1) || word);
    const widened = /^(matcher|source)$/.test(keys[0] ?? '') && this.newOpenEnded(value);
    if (widened) return widened;
    const link = linkOf(literal, origin, before);
    if (!link) return undefined;
    if (link.isRelative) return this.newWay(link, path);

    // A guard for all below an address must not follow one page that leaves.
    const asStart = /^(startsWith|includes)$/.test(keys[0] ?? '') || MIDDLEWARE_FILES.includes(path);
    const address = this.addresses.follow(link.address!, asStart) ?? this.leafIn(literal, link);
    if (address === undefined) return undefined;
    if (address === '/') return link.head + (link.tail.startsWith('/') ? link.tail : `/${link.tail}`);
    return (
      link.head + spelled(address, link.path) + (link.path === '' ? link.tail.replace(/^\//, '') : link.tail)
    );
  }

  /** /admin(.*) also takes in /admin-help, so it follows only where it neither loses nor gains such a page. */
  private newOpenEnded(pattern: string): string | undefined {
    const [, start, end] = OPEN_ENDED.exec(pattern) ?? [];
    const next = start && this.addresses.treeAt(start);
    if (!next) return undefined;
    const isBeside = (address: string): boolean =>
      !`${address}/`.startsWith(`${next}/`) && (address.startsWith(start) || address.startsWith(next));
    return [...this.after.addresses().byAddress.keys()].some(isBeside) ? undefined : next + end!;
  }

  /** Where a middleware sends visitors, it means that one page. */
  private leafIn({ keys }: Literal, { address }: Link): string | undefined {
    return keys.some((key) => /^(redirect|rewrite)$/.test(key)) ? this.addresses.follow(address!) : undefined;
  }

  private newWay({ path: way, tail, file, address }: Link, holder: string): string | undefined {
    const start = file ? posix.dirname(holder) : this.after.addresses().byFile.get(holder);
    const target = file
      ? (this.moves.get(file) ?? file)
      : address && (this.addresses.follow(address) ?? address);
    if (!start || !target) return undefined;
    const extension = file && !way.endsWith(posix.extname(file)) ? posix.extname(target) : '';
    const next = wayFrom(start, target).replace(new RegExp(`${escapeRegExp(extension)}$`), '');
    const written = spelled(way.startsWith('./') ? next : next.replace(/^\.\//, ''), way);
    return posix.normalize(written) === posix.normalize(way) ? undefined : written + tail;
  }
}

/** Makes links, matchers and redirect targets follow the moves of a change. Returns the files that it changes. */
export function followLinks(changes: ProjectChanges, after: Sources, addresses: AddressChanges): string[] {
  const moves = changes.moves();
  const isImported = (path: string): boolean => /\.([cm]?[jt]sx?|css)$/.test(path);
  if (addresses.changed.size === 0 && [...moves.keys()].every(isImported)) return [];
  const follower = new LinkFollower(changes, after, addresses);
  return changes.before
    .ownPaths()
    .filter((origin) => follower.rewrite(origin))
    .map((origin) => moves.get(origin) ?? origin);
}
