import { isRecord } from '../../common/records.js';
import { exportsOf } from '../source/imports.js';
import { StaticModule } from '../source/static-value.js';
import { parseIfValid } from '../source/syntax.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
const MATCHER_PART =
  /([/.])?(?::\w+(?:\((?<named>[^()]*)\))?|\((?<group>.*)\))(?<count>[*+?])?|(?<sign>[^\w/-])/g;

/** The methods that an API route answers, or "*" for one handler of them all. */
export function methodsOf(path: string, text: string): string[] {
  const names = path.endsWith('.go')
    ? new Set([...text.matchAll(/^func (\w+)\(/gm)].map(([, name]) => name))
    : exportsOf(path, text)?.names;
  return [
    ...METHODS.filter((name) => names?.has(name)),
    ...(names?.has('default') || names?.has('Handler') ? ['*'] : []),
  ];
}

/** The patterns that limit a middleware, or undefined when it sees every request. */
export function matchersOf(path: string, text: string): string[] | undefined {
  const file = parseIfValid(path, text);
  const config = file && new StaticModule(file).export('config');
  if (!isRecord(config) || config['matcher'] === undefined) return undefined;
  return [config['matcher']]
    .flat()
    .map((matcher) => (isRecord(matcher) ? matcher['source'] : matcher))
    .filter((matcher) => typeof matcher === 'string');
}

/** Whether a middleware's matcher, such as "/admin/:path*" or "/((?!api).*)", takes in an address. */
export function isMatched(address: string, matcher: string): boolean {
  const source = matcher.replace(MATCHER_PART, (_part, lead = '', named, group, count = '', sign) => {
    if (sign) return sign === '*' ? '.*' : `\\${sign}`;
    return `(?:${lead && `\\${lead}`}(?:${named ?? group ?? '[^/]+'}))${count}`;
  });
  try {
    return new RegExp(`^${source}/?$`, 'i').test(address);
  } catch {
    return false; // Krate cannot compile it either.
  }
}
