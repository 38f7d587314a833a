import { unescape } from 'node:querystring';
import { escapeRegExp } from '../common/find-replace.js';
import { saveBesideJournal } from './report.js';

const RULES_FORMAT = 1;

/** An old address that only the web server can answer. */
export interface ServerRule {
  /** A path, perhaps with a query of one parameter. */
  from: string;
  to: string;
  /** True for an image, whose thumbnails lead there too. */
  withSizes?: boolean;
}

/** Both servers match the decoded path. Bytes that either would read as syntax are spelt as numbers. */
function literal(text: string): string {
  return [...Buffer.from(text)]
    .map((byte) => {
      const sign = String.fromCharCode(byte);
      return /[\w/.=-]/.test(sign) ? escapeRegExp(sign) : `\\x${byte.toString(16).padStart(2, '0')}`;
    })
    .join('');
}

/** Patterns for the path, without its first slash, and for the query. */
function patternsOf({ from, withSizes }: ServerRule): { path: string; query?: string } {
  const [written = '', query] = from.split('?');
  const path = literal(unescape(written).replace(/^\/|\/$/g, ''));
  if (query) return { path: path ? `${path}/?` : String.raw`(?:index\.php)?`, query: literal(query) };
  return {
    path: withSizes
      ? path.replace(/(-scaled)?(?=\\\.\w+$)/, () => String.raw`(?:-\d+x\d+|-scaled)?`)
      : `${path}/?`,
  };
}

/** Either server reads some signs of a target as its own syntax. */
function encoded(path: string): string {
  return encodeURI(path.toWellFormed()).replace(/[$;'&?#]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

export function apacheRules(rules: ServerRule[]): string {
  const lines = rules.flatMap((rule) => {
    const { path, query } = patternsOf(rule);
    return [
      ...(query ? [`RewriteCond %{QUERY_STRING} (?:^|&)${query}(?:&|$)`] : []),
      `RewriteRule ^/?${path}$ ${encoded(rule.to).replaceAll('%', '\\%')} [R=301,L,NE,QSD]`,
    ];
  });
  return `# Old addresses, format ${RULES_FORMAT}. Put these lines at the top of the site's .htaccess.\nRewriteEngine On\n${lines.join('\n')}\n`;
}

export function nginxRules(rules: ServerRule[]): string {
  const lines = rules.map((rule) => {
    const { path, query } = patternsOf(rule);
    return query
      ? `if ($request_uri ~ "^/${path}\\?(?:.*&)?${query}(?:&|$)") { return 301 ${encoded(rule.to)}; }`
      : `rewrite "^/${path}$" ${encoded(rule.to)}? permanent;`;
  });
  return `# Old addresses, format ${RULES_FORMAT}. Include this file in the site's server block.\n${lines.join('\n')}\n`;
}

export interface SavedRules {
  count: number;
  note: string;
  /** Paths of files. */
  apache: string;
  nginx: string;
}

export function saveRules(journalFolder: string, rules: ServerRule[]): SavedRules | undefined {
  if (rules.length === 0) return undefined;
  return {
    count: rules.length,
    note: `Only the web server can redirect old addresses such as ${rules[0]!.from.slice(0, 100)}. To keep them, have its owner add one of these files to its config.`,
    apache: saveBesideJournal(journalFolder, 'apache.conf', apacheRules(rules)),
    nginx: saveBesideJournal(journalFolder, 'nginx.conf', nginxRules(rules)),
  };
}
