import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import picomatch from 'picomatch';
import { escapeRegExp } from '../../../common/find-replace.js';
import { type Fields, readable, type Versions } from '../../model/document.js';
import { extensionOf } from '../../model/media-files.js';
import { filesFolder, type PageLocation, relocated, type Relocation } from '../../model/moves.js';
import { mapReferences, type Reference, referencesIn } from './references.js';

/** What it takes to tell where a reference leads. */
export interface SiteAddresses {
  /** The URLs that the site is served at, without a trailing slash. */
  roots: string[];
  /** The extensions that make Automad take a relative link for a file and not for a page. */
  fileTypes: string[];
}

/** Where a document is. The shared data and the components are nowhere, so a relative reference there is unknown. */
export type Origin = PageLocation | undefined;

const HAS_HOST = /^(?:https?:)?\/\//i;
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const QUERY = /[?#].*/s;
const INDEX = /^\/index\.php(?=\/|$)/;
/** The "#" of a numeric entity starts no fragment. */
const SUFFIX = /\?|(?<!&)#|$/;

/** Old links often have http or www, which sites forward. */
function hostAndPath(url: string): string {
  return url
    .replace(HAS_HOST, '')
    .replace(/^[^/]*/, (host) => host.toLowerCase().replace(/^www\.|:(80|443)$/g, ''));
}

/** An address without its query, as what leads to the site's root and the rest. Undefined for one elsewhere. */
export function splitAddress(
  address: string,
  { roots }: SiteAddresses,
): [root: string, path: string] | undefined {
  let path = address;
  if (HAS_HOST.test(address)) {
    const full = hostAndPath(address);
    const root = roots.map(hostAndPath).find((candidate) => `${full}/`.startsWith(`${candidate}/`));
    if (root === undefined) return undefined;
    path = full.slice(root.length);
  } else if (HAS_SCHEME.test(address) || address === '') {
    return undefined;
  }
  path = path.replace(INDEX, '');
  return [address.slice(0, address.length - path.length), path || '/'];
}

/** The path from the site's root that Automad makes of a reference. Undefined for one that leads elsewhere. */
export function pathOf(
  { kind, target }: Pick<Reference, 'kind' | 'target'>,
  origin: Origin,
  site: SiteAddresses,
): string | undefined {
  if (kind === 'component' || kind === 'template' || /^(@\{|<@)/.test(target)) return undefined;
  const [, path] = splitAddress(target.replace(QUERY, ''), site) ?? [];
  if (path === undefined) return undefined;
  const isRelative = !path.startsWith('/');
  if (isRelative && (!origin || kind === 'context')) return undefined;
  const isFile = kind !== 'link' || site.fileTypes.includes(extensionOf(path));
  const start = isRelative && origin ? (isFile ? filesFolder(origin) : origin.url) : '/';
  return posix.resolve(start, unescape(path).normalize());
}

/** Whether a reference takes in a file: by its path, by a pattern, or in a site-wide document by its bare name. */
export function reaches(reference: Reference, file: string, origin: Origin, site: SiteAddresses): boolean {
  const folder = `${posix.dirname(file).replace(/^\/pages/, '')}/`;
  const path = pathOf(
    reference,
    origin ?? (file.startsWith('/pages/') ? { url: '/', path: folder } : undefined),
    site,
  );
  return (
    path === file.normalize() || (path !== undefined && isPattern(path) && picomatch.isMatch(file, path))
  );
}

/** A longer one, or one with more stars, could take too long to match. */
export function isPattern(text: string): boolean {
  return /^(?=.{1,200}$)[^*]*(\*[^*]*){1,3}$/.test(text);
}

/** The paths on the site that a document points at. */
export function pathsIn(fields: Fields, origin: Origin, site: SiteAddresses): string[] {
  return referencesIn(fields).flatMap((reference) => pathOf(reference, origin, site) ?? []);
}

const spelledOut = new WeakMap<Fields, string>();

function targetsOf(fields: Fields | undefined): string {
  if (!fields) return '';
  const targets =
    spelledOut.get(fields) ??
    referencesIn(fields)
      .map(({ target }) => unescape(target.replace(QUERY, '')).normalize())
      .join('\n');
  spelledOut.set(fields, targets);
  return targets;
}

/** A quick test for documents whose references may lead to or through a page or file of one of these names. It spares the others the resolving. */
export function referenceTest(names: string[]): (versions: Versions) => boolean {
  const any = names.map((name) => escapeRegExp(name.replace(/^\//, '').normalize())).join('|');
  const pattern = new RegExp(`\\*|(?:^|/)(?:${any})(?:[/.]|$)`, 'm');
  return ({ draft, published }) =>
    pattern.test(targetsOf(draft)) || pattern.test(targetsOf(readable(published)));
}

/** A reference written anew so that it leads to `wanted`, with as much of its old spelling as can stay. */
function respelled(reference: Reference, wanted: string, origin: Origin, site: SiteAddresses): string {
  const written = reference.written.trim();
  const suffixAt = written.search(SUFFIX);
  const [root = '', path = ''] = splitAddress(written.slice(0, suffixAt), site) ?? [];
  const old = path.replace(/\/$/, '').split('/');
  const spellings = new Map(old.map((segment) => [unescape(segment).normalize(), segment]));
  const encoded = (segment: string): string =>
    reference.literal
      ? segment
      : encodeURI(segment).replace(/['()#?]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const segments = wanted.split('/').map((segment) => spellings.get(segment) ?? encoded(segment));
  // A relative address stays one where only its names change.
  const dots = old.filter((segment) => /^\.\.?$/.test(segment));
  const relative = [...dots, ...segments.slice(segments.length - (old.length - dots.length))].join('/');
  const staysRelative =
    !path.startsWith('/') && pathOf({ ...reference, target: relative }, origin, site) === wanted;
  const slash = path.endsWith('/') && wanted !== '/' ? '/' : '';
  return root + (staysRelative ? relative : segments.join('/')) + slash + written.slice(suffixAt);
}

/** A relocation as one document meets it, since the document may move too. */
export interface Relinking {
  relocation: Relocation;
  before: Origin;
  after: Origin;
  site: SiteAddresses;
}

/** What to write so that a reference leads to the same thing afterwards. Undefined when it does already. */
export function followed(
  reference: Reference,
  { relocation, before, after, site }: Relinking,
): string | undefined {
  const path = pathOf(reference, before, site);
  const wanted = path && relocated(path, relocation);
  return wanted && pathOf(reference, after, site) !== wanted
    ? respelled(reference, wanted, after, site)
    : undefined;
}

/** Fields whose references lead to the same things afterwards. Where they do already, it is the same object. */
export function relinked(fields: Fields, relinking: Relinking): Fields {
  const changes = referencesIn(fields).some((reference) => followed(reference, relinking));
  return changes ? mapReferences(fields, (reference) => followed(reference, relinking)) : fields;
}
