import { lookup, type LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { sizeText } from './files.js';
import { ToolError } from './errors.js';
import { download, followRedirects, type HttpResponse, isTooLarge, MOST_REDIRECTS } from './http.js';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

export interface DownloadRules {
  permits: (address: string) => boolean;
  largestBytes: number;
  idleMs: number;
  totalMs: number;
}

export interface PublicFile {
  /** Where the redirects ended. */
  url: URL;
  bytes: Buffer;
  contentType?: string;
}

/** False for loopback, private, link-local and every other special range, also where IPv6 wraps an IPv4 address. */
export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  if (parsed.kind() === 'ipv4') return parsed.range() === 'unicast';
  // A network without IPv4 reaches all IPv4 hosts this way.
  if (parsed.match(NAT64)) return isPublicAddress(parsed.toByteArray().slice(-4).join('.'));
  return parsed.match(GLOBAL_IPV6) && parsed.range() === 'unicast';
}

const IMPORT_RULES: DownloadRules = {
  permits: isPublicAddress,
  largestBytes: 50 * 1024 * 1024,
  idleMs: 20_000,
  totalMs: 120_000,
};

function notPublic(host: string): ToolError {
  return new ToolError(
    'FORBIDDEN',
    `${host} is not a public address. Save the file in the media folder and upload it with source.path.`,
  );
}

/** Checks the very addresses that the socket gets, so a name cannot resolve to another one in between. */
function checkedLookup({ permits }: DownloadRules): LookupFunction {
  return (host, options, callback) =>
    lookup(host, { ...options, all: true }, (error, found: LookupAddress[]) => {
      if (error) callback(error, []);
      else if (!found.every(({ address }) => permits(address))) callback(notPublic(host), []);
      else if (options.all) callback(null, found);
      else callback(null, found[0]!.address, found[0]!.family);
    });
}

function checkedUrl(address: string, base: URL | undefined, rules: DownloadRules): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new ToolError(
      'VALIDATION',
      `import_url must ${base ? 'redirect to' : 'be'} a full http or https URL without a user name or password.`,
    );
  }
  // Node connects to a literal address without a lookup.
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(host) && !rules.permits(host)) throw notPublic(host);
  return url;
}

function redirectOf({ status, headers }: HttpResponse): string | undefined {
  return status >= 300 && status < 400 ? headers.location : undefined;
}

/** Downloads a file from the public internet, and from nowhere else. */
export async function downloadPublic(
  address: string,
  cancel: AbortSignal,
  rules: DownloadRules = IMPORT_RULES,
  site?: { url: string; authorization?: string },
): Promise<PublicFile> {
  const { largestBytes, idleMs, totalMs } = rules;
  const options = {
    largestBytes,
    idleMs,
    deadline: Date.now() + totalMs,
    lookup: checkedLookup(rules),
    signal: cancel,
  };
  // The password of the site's own gate goes to no other origin, also not after a redirect.
  const headersFor = ({ origin }: URL): Record<string, string> =>
    site?.authorization && origin === new URL(site.url).origin ? { authorization: site.authorization } : {};
  const response = await followRedirects(
    checkedUrl(address.trim(), undefined, rules),
    (url) =>
      download(url, { ...options, headers: headersFor(url) }).catch((error: unknown) => {
        if (!isTooLarge(error)) throw error;
        throw new ToolError(
          'VALIDATION',
          `The file at ${url.host} is larger than the limit of ${sizeText(largestBytes)}.`,
        );
      }),
    (hop) => {
      const target = redirectOf(hop);
      return target ? checkedUrl(target, hop.url, rules) : undefined;
    },
  );
  const { url, status, bytes, headers } = response;
  if (status === 200) return { url, bytes, contentType: headers['content-type'] };
  if (redirectOf(response))
    throw new ToolError(
      'NETWORK',
      `import_url redirects more than ${MOST_REDIRECTS} times. Use the file's own URL.`,
    );
  throw new ToolError(
    [404, 410].includes(status) ? 'NOT_FOUND' : 'NETWORK',
    `${url.host} answered HTTP ${status}. Check import_url.`,
  );
}
