import { posix } from 'node:path';
import { decoded, withoutTrailingSlash } from '../../audit/paths.js';
import type { KrateConfig } from '../config/config.js';
import { isCertainLink } from '../source/links.js';
import { HOLE, type Literal } from '../source/literals.js';
import { MARKDOWN_FILE } from '../source/markdown.js';
import type { Sources } from './sources.js';

/** A link in three parts, which give it back when they are joined. */
interface Parts {
  /** The site's origin and base path, as far as the link has them. */
  head: string;
  path: string;
  /** A closing slash, a query and a fragment. */
  tail: string;
}

/** A link within the site. A relative one means either a `file` or an `address`, and a broken one neither. */
export interface Link extends Parts {
  isRelative: boolean;
  file?: string;
  address?: string;
}

function partsOf(written: string, { origin, basePath }: KrateConfig): Parts | undefined {
  const starts = [origin && origin + basePath, basePath, basePath === '' && origin];
  const head =
    starts.find(
      (start) => start && written.startsWith(start) && /^([/?#]|$)/.test(written.slice(start.length)),
    ) || '';
  const [, path = '', tail = ''] = /^([^?#]*?)(\/?(?:[?#].*)?)$/s.exec(written.slice(head.length))!;
  if (path === '') return head || tail.startsWith('/') ? { head, path, tail } : undefined;
  return /^(\/\/|[\w+.-]+:)/.test(path) ? undefined : { head, path, tail };
}

/** The address of a link from the site's root, as routes are spelled. */
export function addressIn(written: string, config: KrateConfig): string | undefined {
  const path = partsOf(written, config)?.path;
  return path === '' || path?.startsWith('/') ? decoded(path).normalize() || '/' : undefined;
}

/** What a text in a file links to. Undefined when it is no link, or leads to another site. */
export function linkOf(literal: Literal, holder: string, sources: Sources): Link | undefined {
  const parts = partsOf(literal.value, sources.config);
  const address = addressIn(literal.value, sources.config);
  // A lone slash in code is seldom a link.
  if (
    !parts ||
    (address === '/' &&
      !isCertainLink(literal) &&
      !/^(to|link|url|path|destination|redirect)$/.test(literal.keys[0] ?? ''))
  )
    return undefined;
  if (address) return { ...parts, isRelative: false, address };
  if (!isCertainLink(literal) || HOLE.test(parts.path)) return undefined;

  const [link, way] = [{ ...parts, isRelative: true }, decoded(parts.path)];
  const beside = posix.join(posix.dirname(holder), way);
  const isMarkdown = MARKDOWN_FILE.test(holder);
  if (isMarkdown && sources.has(beside)) return { ...link, file: beside };
  // A page is served as a folder, so that is where a browser starts from.
  const own = sources.addresses().byFile.get(holder);
  const target = own && withoutTrailingSlash(posix.join(own, way)).normalize();
  if (target && sources.addresses().serves(target)) return { ...link, address: target };
  if (!isMarkdown) return own ? link : undefined;
  return {
    ...link,
    file: ['.md', '.mdx'].map((ending) => beside + ending).find((path) => sources.has(path)),
  };
}

/** Whether a visitor gets something there. A computed link counts when some route could answer it. */
export function works({ file, address }: Link, sources: Sources): boolean {
  if (!address) return file !== undefined;
  const addresses = sources.addresses();
  return HOLE.test(address) ? addresses.patternOf(address) !== undefined : addresses.serves(address);
}
