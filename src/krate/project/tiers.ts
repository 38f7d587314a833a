import { posix } from 'node:path';
import type { KrateConfig } from '../config/config.js';
import { SCRIPT_FILE } from '../source/syntax.js';

const COMMENT_MARK = /^(?:\s*\/\/.*\n)*?\s*\/\/[ \t]*@(server|runtime|static)\b/;
const DECORATOR = /(?=@)(?<=^[ \t]*|\bexport\s+|\bdefault\s+)@(server|runtime|static|client)\b/m;

const textsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');

/** "server" or "runtime" for a module that an ordinary page may not import. */
export function serverTierOf(path: string, text: string, { values }: KrateConfig): string | undefined {
  if (!SCRIPT_FILE.test(path)) return undefined;
  const name = posix.parse(path).name;
  const isConfigured = (tier: string): boolean =>
    textsIn(values[`${tier}Components`]).includes(name) ||
    textsIn(values[`${tier}Dirs`]).some((dir) => path.startsWith(posix.join(dir, '/')));
  const tier =
    (DECORATOR.exec(text) ?? COMMENT_MARK.exec(text) ?? /\.(server|runtime|static)$/.exec(name))?.[1] ??
    ['server', 'runtime'].find(isConfigured);
  return tier === 'server' || tier === 'runtime' ? tier : undefined;
}
